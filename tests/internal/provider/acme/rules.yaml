version: 1
provider: {name: acme, since: 2.0.0}
config:
  - rename: {from: assume_role, to: assumeRole}
  - rename: {from: assumeRole.role_arn, to: assumeRole.roleArn}
  - rename: {from: token, to: apiToken, keep: true}
resources:
  acme:index/addressRecord:AddressRecord:
    formerly: [acme:index/record:Record]
    rules:
      - rename: {from: value, to: content}
  acme:index/application:Application:
    rules:
      - rename: {from: applicationId, to: clientId}
  acme:index/archive:Archive:
    rules:
      - convert: {path: retention.period, to: string}
  acme:index/attachment:Attachment:
    identity: {paths: [role, policy]}
  acme:index/certificate:Certificate:
    rules:
      - unwrap: subjects
      - rename: {from: subjects, to: subject}
  acme:index/customDomain:CustomDomain:
    rules:
      - rename: {from: verification, to: verifications}
      - wrap: verifications
  acme:index/database:Database:
    rules:
      - rename: {from: password, to: adminPassword}
      - rename: {from: dsn, to: connectionString}
  acme:index/disk:Disk:
    rules:
      - default: {path: eraseSignature, value: false}
  acme:index/firewall:Firewall:
    rules:
      - default: {path: labels, value: {}}
  acme:index/gateway:Gateway:
    rules:
      - rename: {from: throttle, to: throttles}
      - wrap: throttles
  acme:index/instance:Instance:
    rules:
      - rename: {from: name, to: dbName}
  acme:index/limiter:Limiter:
    rules:
      - wrap: throttle
  acme:index/managedZone:ManagedZone:
    rules:
      - refresh: true
        when: {is: {zoneId: number}}
  acme:index/membership:Membership:
    identity: {paths: [user], ignoreCase: true}
  acme:index/passphrase:Passphrase:
    rules:
      - default: {path: numeric, from: number}
  acme:index/portal:Portal:
    rules:
      - unwrap: corsHeaders
  acme:index/ruleset:Ruleset:
    rules:
      - schemaVersion: 0
        when: {schemaVersion: newer}
  acme:index/servicePrincipalPassword:ServicePrincipalPassword:
    rules:
      - rewrite: {path: servicePrincipalId, match: '([0-9a-f-]{36})', to: '/servicePrincipals/$1'}
  acme:index/tunnel:Tunnel:
    rules:
      - schemaVersion: 1
        when: {schemaVersion: 0, is: {origin: string}}
  acme:index/volume:Volume:
    rules:
      - rename: {from: zone, to: location}
      - rename: {from: note, to: comment}
  acme:index/zone:Zone:
    rules:
      - rename: {from: accountId, to: account.id}
      - rename: {from: plan, to: plan.legacyId}
        when: {is: {plan: string}}
        only: outputs
