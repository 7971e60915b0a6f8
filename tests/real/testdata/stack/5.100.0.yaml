program:
  resources:
    address: {properties: {vpc: null, domain: vpc}}
    db: {properties: {name: null, dbName: orders}}
    api: {properties: {minimumCompressionSize: "1024"}}
    expiry:
      properties:
        rules: [{id: old, status: Enabled, filters: [{prefix: old/}], expirations: [{days: 30}]}]
