version: 1
config:
  - rename: {from: region, to: homeRegion}
resources:
  acme:sql/database:Database:
    rules:
      - rename: {from: name, to: dbName}
      - rename: {from: subnet, to: network.subnet}
      - rename: {from: 'rules[*].cidr', to: 'rules[*].cidrBlock'}
