# The types are those that upstream's guides for versions 5 and 6 name, or that have upgraders, and what they need.
config:
  defaultTags: [{tags: {team: shop}}]
program:
  resources:
    untagged: {type: "pulumi:providers:aws", properties: {region: us-west-2}}

    vpc: {type: "aws:Vpc", properties: {cidrBlock: 10.0.0.0/16, enableDnsHostnames: true, tags: {Name: shop}}}
    public: {type: "aws:Subnet", properties: {vpcId: "${vpc.id}", cidrBlock: 10.0.1.0/24, availabilityZone: us-east-1a}}
    private: {type: "aws:Subnet", properties: {vpcId: "${vpc.id}", cidrBlock: 10.0.2.0/24, availabilityZone: us-east-1b}}
    gateway: {type: "aws:InternetGateway", properties: {vpcId: "${vpc.id}"}}
    routes: {type: "aws:RouteTable", properties: {vpcId: "${vpc.id}"}}
    outward:
      type: aws:Route
      properties: {routeTableId: "${routes.id}", destinationCidrBlock: 0.0.0.0/0, gatewayId: "${gateway.id}"}
    routed: {type: "aws:RouteTableAssociation", properties: {routeTableId: "${routes.id}", subnetId: "${public.id}"}}
    address: {type: "aws:Eip", properties: {vpc: true}}
    nat: {type: "aws:NatGateway", properties: {allocationId: "${address.id}", subnetId: "${public.id}"}}
    firewall: {type: "aws:SecurityGroup", properties: {name: web, vpcId: "${vpc.id}"}}
    https:
      type: aws:SecurityGroupRule
      properties:
        {securityGroupId: "${firewall.id}", type: ingress, protocol: tcp, fromPort: 443, toPort: 443, cidrBlocks: [0.0.0.0/0]}
    flows: {type: "aws:CloudwatchLogGroup", properties: {name: flows, retentionInDays: 7}}
    flow:
      type: aws:FlowLog
      properties: {vpcId: "${vpc.id}", trafficType: ALL, logGroupName: "${flows.name}", iamRoleArn: "${role.arn}"}

    web:
      type: aws:Instance
      properties:
        ami: ami-03cf127a
        instanceType: t3.micro
        subnetId: ${public.id}
        userData: "#!/bin/sh\necho web\n"
        userDataReplaceOnChange: true
    bastion:
      type: aws:Instance
      properties: {ami: ami-03cf127a, instanceType: t3.micro, subnetId: "${public.id}", userData: "#!/bin/sh\necho in\n"}
    template:
      type: aws:LaunchTemplate
      properties: {name: worker, imageId: ami-03cf127a, instanceType: t3.micro}
      options: {provider: "${untagged}"}
    disk: {type: "aws:EbsVolume", properties: {availabilityZone: us-east-1a, size: 8}}

    role:
      type: aws:IamRole
      properties:
        name: flows
        assumeRolePolicy: >-
          {"Statement":[{"Action":"sts:AssumeRole","Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"}}],"Version":"2012-10-17"}
    policy:
      type: aws:IamPolicy
      properties:
        name: read-assets
        policy: '{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Resource":"${assets.arn}/*"}],"Version":"2012-10-17"}'
    attached: {type: "aws:IamRolePolicyAttachment", properties: {role: "${role.name}", policyArn: "${policy.arn}"}}
    deployer: {type: "aws:IamUser", properties: {name: deployer}}
    deployKey: {type: "aws:IamAccessKey", properties: {user: "${deployer.name}"}}

    assets: {type: "aws:S3Bucket", properties: {bucket: assets}}
    logs: {type: "aws:S3Bucket", properties: {bucket: logs}}
    versions:
      type: aws:S3BucketVersioning
      properties: {bucket: "${logs.id}", versioningConfiguration: {status: Enabled}}
    closed:
      type: aws:S3BucketPublicAccessBlock
      properties: {bucket: "${assets.id}", blockPublicAcls: true, blockPublicPolicy: true}
    expiry:
      type: aws:S3BucketLifecycleConfiguration
      properties:
        bucket: ${logs.id}
        rules: [{id: old, status: Enabled, filter: {prefix: old/}, expiration: {days: 30}}]
    page: {type: "aws:S3Object", properties: {bucket: "${assets.id}", key: index.html, content: hello}}

    subnets: {type: "aws:DbSubnetGroup", properties: {name: shop, subnetIds: ["${public.id}", "${private.id}"]}}
    db:
      type: aws:DbInstance
      properties:
        identifier: shop
        name: orders
        engine: postgres
        instanceClass: db.t3.micro
        allocatedStorage: 20
        username: shop
        password: {"fn::secret": s3cr3t-database}
        dbSubnetGroupName: ${subnets.name}
        skipFinalSnapshot: true
    seed: {type: "aws:DbSnapshot", properties: {dbInstanceIdentifier: "${db.identifier}", dbSnapshotIdentifier: seed}}
    carts:
      type: aws:DynamodbTable
      properties: {name: carts, billingMode: PAY_PER_REQUEST, hashKey: user, attributes: [{name: user, type: S}]}

    key: {type: "aws:KmsKey", properties: {description: shop}}
    alias: {type: "aws:KmsAlias", properties: {name: alias/shop, targetKeyId: "${key.id}"}}
    token: {type: "aws:SecretsmanagerSecret", properties: {name: token, recoveryWindowInDays: 0}}
    tokenValue:
      type: aws:SecretsmanagerSecretVersion
      properties: {secretId: "${token.id}", secretString: {"fn::secret": s3cr3t-token}}
    setting: {type: "aws:SsmParameter", properties: {name: /shop/key, type: SecureString, value: {"fn::secret": s3cr3t-setting}}}

    jobs: {type: "aws:SqsQueue", properties: {name: jobs}}
    news: {type: "aws:SnsTopic", properties: {name: news}, options: {provider: "${untagged}"}}
    nightly: {type: "aws:CloudwatchEventRule", properties: {name: nightly, scheduleExpression: rate(1 day)}}
    wake: {type: "aws:CloudwatchEventTarget", properties: {rule: "${nightly.name}", targetId: jobs, arn: "${jobs.arn}"}}
    images: {type: "aws:EcrRepository", properties: {name: shop}}
    api: {type: "aws:ApiGatewayRestApi", properties: {name: shop, minimumCompressionSize: 1024}}
    zone: {type: "aws:Route53Zone", properties: {name: shop.test}}
    www:
      type: aws:Route53Record
      properties: {zoneId: "${zone.zoneId}", name: www.shop.test, type: A, ttl: 300, records: ["${address.publicIp}"]}
  outputs:
    vpc: ${vpc.id}
    db: ${db.id}
    dbAddress: ${db.address}
    expiry: ${expiry.id}
    page: ${page.id}
    attached: ${attached.id}
    deploySecret: ${deployKey.secret}
    password: ${db.password}
    jobs: ${jobs.url}
    news: ${news.arn}
    script: ${web.userData}
