program:
  resources:
    address: {properties: {vpc: null, domain: vpc}}
    db: {properties: {name: null, dbName: orders}}
    api: {properties: {minimumCompressionSize: "1024"}}
    expiry:
      properties:
        rules: [{id: old, status: Enabled, filters: [{prefix: old/}], expirations: [{days: 30}]}]

chosen: [address] # version 5 still takes vpc
left: {db: name is gone}
