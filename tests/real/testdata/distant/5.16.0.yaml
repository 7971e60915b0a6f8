# Two distant versions of one major, on types that the other cases lack.
program:
  resources:
    vpc: {type: "aws:Vpc", properties: {cidrBlock: 10.0.0.0/16}}
    a: {type: "aws:Subnet", properties: {vpcId: "${vpc.id}", cidrBlock: 10.0.1.0/24, availabilityZone: us-east-1a}}
    open: {type: "aws:SecurityGroup", properties: {name: open, vpcId: "${vpc.id}"}}
    web:
      type: aws:VpcSecurityGroupIngressRule
      properties: {securityGroupId: "${open.id}", ipProtocol: tcp, fromPort: 80, toPort: 80, cidrIpv4: 0.0.0.0/0}
    targets: {type: "aws:LbTargetGroup", properties: {name: web, port: 80, protocol: HTTP, vpcId: "${vpc.id}"}}
    cluster: {type: "aws:EcsCluster", properties: {name: shop}}
    task:
      type: aws:EcsTaskDefinition
      properties: {family: web, containerDefinitions: '[{"essential":true,"image":"web","memory":128,"name":"web"}]'}
    files: {type: "aws:EfsFileSystem", properties: {creationToken: files}}
    clicks: {type: "aws:KinesisStream", properties: {name: clicks, shardCount: 1}}
    users: {type: "aws:CognitoUserPool", properties: {name: users}}
    app: {type: "aws:CognitoUserPoolClient", properties: {name: app, userPoolId: "${users.id}", generateSecret: true}}
    bus: {type: "aws:CloudwatchEventBus", properties: {name: shop}}
    admins: {type: "aws:IamGroup", properties: {name: admins}}
  outputs:
    app: ${app.id}
    appSecret: ${app.clientSecret}
    task: ${task.arn}
    web: ${web.id}
