program:
  resources:
    assets: {properties: {versioning: null}}
    versions:
      type: aws:S3BucketVersioning
      properties: {bucket: "${assets.id}", versioningConfiguration: {status: Enabled}}
    release: {properties: {stageName: null}}
    prod:
      type: aws:ApiGatewayStage
      properties: {restApiId: "${api.id}", deploymentId: "${release.id}", stageName: prod}
blocked: {versions: adopt, prod: adopt}
moves: |
  version: 1
  moves:
    - {adopt: versions, id: '{bucket}'}
    - {adopt: prod, id: '{restApiId}/{stageName}'}
imports: {versions: assets, prod: "${api}/prod"}

left: {release: stageName is gone}
chosen: [assets, versions, prod]
