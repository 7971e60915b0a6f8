version: 1
moves:
  - from: '(web-.*)'
    regex: true
    to: '{parent}:$1'
    when:
      parent: 'w.*'
      not: '.*:.*'
  - from: a
    forget: true
    when:
      type: 'a:b:C'
      id: id-a
