# Upstream's ID moves to another output, or gets another value.
program:
  resources:
    west: {type: "pulumi:providers:aws", properties: {region: us-west-2}}
    logs: {type: "aws:S3Bucket", properties: {bucket: logs}}
    expiry:
      type: aws:S3BucketLifecycleConfiguration
      properties:
        bucket: ${logs.id}
        rules: [{id: old, status: Enabled, filter: {prefix: old/}, expiration: {days: 30}}]
    db:
      type: aws:DbInstance
      properties:
        identifier: shop
        engine: postgres
        instanceClass: db.t3.micro
        allocatedStorage: 20
        username: shop
        password: {"fn::secret": s3cr3t-database}
        skipFinalSnapshot: true
    seed: {type: "aws:DbSnapshot", properties: {dbInstanceIdentifier: "${db.id}", dbSnapshotIdentifier: seed}}
    audit: {type: "aws:CloudwatchLogGroup", properties: {name: audit}, options: {provider: "${west}"}}
  outputs:
    db: ${db.id}
    expiry: ${expiry.id}
