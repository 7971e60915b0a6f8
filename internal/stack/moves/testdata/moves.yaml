version: 1
components:
  - {name: site, type: 'my:index:Site'}
moves:
  - from: logs
    to: audit-logs
  - from: 'web-(.*)'
    regex: true
    to: 'site-$1'
    parent: site
    when: {type: 'a:b:C'}
