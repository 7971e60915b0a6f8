version: 1
config:
  - rename: {from: assumeRole, to: assumeRoles}
  - wrap: assumeRoles
resources:
  acme:index/customDomain:CustomDomain:
    rules:
      - rename: {from: verification, to: verifications, keep: true}
      - wrap: verifications
      - rename: {from: password, to: passphrase}
      - rename: {from: token, to: apiToken}
      - refresh: true
        when: {missing: origin}
  acme:index/dnsRecord:DnsRecord:
    formerly: [acme:index/record:Record]
    rules:
      - convert: {path: ttl, to: number}
      - rewrite: {path: id, match: '([a-z]+)', to: 'records/$1'}
