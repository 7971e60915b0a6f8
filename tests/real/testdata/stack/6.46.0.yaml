program:
  resources:
    flow: {properties: {logGroupName: null, logDestination: "${flows.arn}"}}
outputs:
  web: {region: us-east-1}
  news: {region: us-west-2}

left: {flow: logGroupName is gone}
