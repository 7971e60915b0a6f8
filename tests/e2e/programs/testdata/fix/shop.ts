import * as acme from "@pulumi/acme";

const domain = new acme.CustomDomain("domain", { name: "shop.test" });
new acme.DnsRecord("record", { name: "proof", value: domain.verification.methods[0].record });

const limits = { throttle: { burst: 5000 } };
new acme.Gateway("gateway", { name: "edge", ...limits });
new acme.Certificate("web", { name: "web", subjects: [{ commonName: "a.test" }] });
