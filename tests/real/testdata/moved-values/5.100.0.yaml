# An upgrader needs a value that left the schema, and a read gives what the new version stores otherwise.
program:
  resources:
    vpc: {type: "aws:Vpc", properties: {cidrBlock: 10.0.0.0/16}}
    flows: {type: "aws:CloudwatchLogGroup", properties: {name: flows}}
    flow:
      type: aws:FlowLog
      properties:
        vpcId: ${vpc.id}
        trafficType: ALL
        logGroupName: ${flows.name}
        iamRoleArn: arn:aws:iam::123456789012:role/flows
    web:
      type: aws:Instance
      properties:
        ami: ami-03cf127a
        instanceType: t3.micro
        userData: "#!/bin/sh\necho web\n"
        userDataReplaceOnChange: true
  outputs:
    web: ${web.id}
