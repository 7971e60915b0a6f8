version: 1
resources:
  acme:index/customDomain:CustomDomain:
    rules:
      - rename: {from: verification, to: verifications, keep: true}
      - wrap: verifications
  acme:index/gateway:Gateway:
    rules:
      - rename: {from: throttle, to: throttles, keep: true}
      - wrap: throttles
  acme:index/limiter:Limiter:
    rules:
      - wrap: throttle
  acme:index/volume:Volume:
    rules:
      - rename: {from: zone, to: location, keep: true}
      - rename: {from: note, to: comment, keep: true}
