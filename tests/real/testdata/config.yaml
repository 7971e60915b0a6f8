# The config of every provider. CLOUD becomes moto's address. A service that a case uses needs its endpoint here.
region: us-east-1
accessKey: test
secretKey: test
skipMetadataApiCheck: "true"
s3UsePathStyle: true
maxRetries: 2
endpoints:
  - {acm: CLOUD, apigateway: CLOUD, autoscaling: CLOUD, cloudwatchlogs: CLOUD, cognitoidp: CLOUD, dynamodb: CLOUD,
     ec2: CLOUD, ecr: CLOUD, ecs: CLOUD, efs: CLOUD, elbv2: CLOUD, events: CLOUD, iam: CLOUD, kinesis: CLOUD,
     kms: CLOUD, rds: CLOUD, route53: CLOUD, s3: CLOUD, s3control: CLOUD, secretsmanager: CLOUD, sfn: CLOUD,
     sns: CLOUD, sqs: CLOUD, ssm: CLOUD, sts: CLOUD}
