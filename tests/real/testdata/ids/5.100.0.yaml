program:
  resources:
    expiry:
      properties:
        rules: [{id: old, status: Enabled, filters: [{prefix: old/}], expirations: [{days: 30}]}]
blocked: {seed: output identifier}
advised:
  resources:
    seed: {properties: {dbInstanceIdentifier: "${db.identifier}"}}
rules: |
  version: 1
  provider: {name: aws, since: 5.0.0}
  resources:
    aws:index/dbInstance:DbInstance:
      rules:
        - rename: {from: name, to: dbNam}
