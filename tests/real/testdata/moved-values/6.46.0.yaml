program:
  resources:
    flow: {properties: {logGroupName: null, logDestination: "${flows.arn}"}}
outputs:
  web: {region: us-east-1, userData: "#!/bin/sh\necho web\n"}

left: {flow: logGroupName is gone}
