# A part of a resource becomes a resource of its own.
program:
  resources:
    assets: {type: "aws:S3Bucket", properties: {bucket: assets, versioning: {enabled: true}}}
    api: {type: "aws:ApiGatewayRestApi", properties: {name: shop}}
    get:
      type: aws:ApiGatewayMethod
      properties: {restApiId: "${api.id}", resourceId: "${api.rootResourceId}", httpMethod: GET, authorization: NONE}
    mock:
      type: aws:ApiGatewayIntegration
      properties: {restApiId: "${api.id}", resourceId: "${api.rootResourceId}", httpMethod: "${get.httpMethod}", type: MOCK}
    release:
      type: aws:ApiGatewayDeployment
      properties: {restApiId: "${mock.restApiId}", stageName: prod}
  outputs:
    assets: ${assets.id}
