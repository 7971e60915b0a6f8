package fixtest

import "testing"

// Shop is a small upgrade with one change of each kind.
func Shop(t testing.TB) Upgrade {
	t.Helper()
	return Upgrade{Old: Schema(t, oldShop), New: Schema(t, newShop), Rules: shopRules}
}

const oldShop = `{"name": "shop", "version": "1.0.0", "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
"config": {"variables": {"apiKey": {"type": "string"}}},
"provider": {"inputProperties": {"apiKey": {"type": "string"}}},
"resources": {
  "shop:web/site:Site": {
    "inputProperties": {
      "title": {"type": "string"}, "hostName": {"type": "string"}, "etag": {"type": "string"},
      "ownerId": {"type": "string"}, "ownerMail": {"type": "string"}, "port": {"type": "string"},
      "plan": {"$ref": "#/types/shop:web/Plan:Plan"},
      "rule": {"$ref": "#/types/shop:web/SiteRule:SiteRule"},
      "caches": {"type": "array", "items": {"$ref": "#/types/shop:web/SiteCache:SiteCache"}}},
    "properties": {
      "title": {"type": "string"}, "hostName": {"type": "string"}, "ownerId": {"type": "string"},
      "rule": {"$ref": "#/types/shop:web/SiteRule:SiteRule"},
      "caches": {"type": "array", "items": {"$ref": "#/types/shop:web/SiteCache:SiteCache"}}}},
  "shop:web/note:Note": {"inputProperties": {"hostName": {"type": "string"}}, "properties": {"hostName": {"type": "string"}}},
  "shop:web/record:Record": {"inputProperties": {"zone": {"type": "string"}}},
  "shop:sql/store:Store": {"inputProperties": {"size": {"type": "number"}}}},
"functions": {"shop:web/getSite:getSite": {
  "inputs": {"properties": {"hostName": {"type": "string"}}}, "outputs": {"properties": {"hostName": {"type": "string"}}}}},
"types": {
  "shop:web/Plan:Plan": {"type": "string", "enum": [{"name": "FreeTier", "value": "free"}]},
  "shop:web/SiteRule:SiteRule": {"type": "object", "properties": {"sourceIp": {"type": "string"}, "action": {"type": "string"}}},
  "shop:web/SiteCache:SiteCache": {"type": "object", "properties": {"ttl": {"type": "number"}}}}}`

const newShop = `{"name": "shop", "version": "2.0.0", "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
"config": {"variables": {"apiToken": {"type": "string"}}},
"provider": {"inputProperties": {"apiToken": {"type": "string"}}},
"resources": {
  "shop:web/site:Site": {
    "inputProperties": {
      "title": {"type": "string"}, "domainName": {"type": "string"}, "port": {"type": "number"},
      "owner": {"$ref": "#/types/shop:web/SiteOwner:SiteOwner"},
      "plan": {"$ref": "#/types/shop:web/Plan:Plan"},
      "rules": {"type": "array", "items": {"$ref": "#/types/shop:web/SiteRule:SiteRule"}},
      "cache": {"$ref": "#/types/shop:web/SiteCaching:SiteCaching"}},
    "properties": {
      "title": {"type": "string"}, "domainName": {"type": "string"},
      "owner": {"$ref": "#/types/shop:web/SiteOwner:SiteOwner"},
      "rules": {"type": "array", "items": {"$ref": "#/types/shop:web/SiteRule:SiteRule"}},
      "cache": {"$ref": "#/types/shop:web/SiteCaching:SiteCaching"}}},
  "shop:web/note:Note": {"inputProperties": {"hostName": {"type": "string"}}, "properties": {"hostName": {"type": "string"}}},
  "shop:web/dnsRecord:DnsRecord": {"inputProperties": {"zone": {"type": "string"}}, "aliases": [{"type": "shop:web/record:Record"}]},
  "shop:data/store:Store": {"inputProperties": {"size": {"type": "number"}}, "aliases": [{"type": "shop:sql/store:Store"}]}},
"functions": {"shop:web/getSite:getSite": {
  "inputs": {"properties": {"hostNames": {"type": "array", "items": {"type": "string"}}}},
  "outputs": {"properties": {"hostNames": {"type": "array", "items": {"type": "string"}}}}}},
"types": {
  "shop:web/Plan:Plan": {"type": "string", "enum": [{"name": "NoCost", "value": "free"}]},
  "shop:web/SiteOwner:SiteOwner": {"type": "object", "properties": {"id": {"type": "string"}, "mail": {"type": "string"}}},
  "shop:web/SiteRule:SiteRule": {"type": "object", "properties": {"sourceAddress": {"type": "string"}, "action": {"type": "string"}}},
  "shop:web/SiteCaching:SiteCaching": {"type": "object", "properties": {"ttl": {"type": "number"}}}}}`

const shopRules = `version: 1
provider: {name: shop, since: 2.0.0}
config:
  - rename: {from: apiKey, to: apiToken}
resources:
  shop:web/site:Site:
    rules:
      - rename: {from: hostName, to: domainName}
      - rename: {from: ownerId, to: owner.id}
      - rename: {from: ownerMail, to: owner.mail}
      - rename: {from: rule.sourceIp, to: rule.sourceAddress}
      - rename: {from: rule, to: rules}
      - wrap: rules
      - rename: {from: caches, to: cache}
      - unwrap: cache
      - drop: etag
`
