import * as pulumi from "@pulumi/pulumi";

import * as acme from "./acme";
import { version } from "./version";

// Compiling removes these lines, so a position is right only by the source map.
interface Login {
    password?: pulumi.Input<string>;
    adminPassword?: pulumi.Input<string>;
}

const password: pulumi.Output<string> = new pulumi.Config().requireSecret("password");
const login: Login = version === "1.0.0" ? { password } : { adminPassword: password };
new acme.Database("db", { name: "orders", ...login });

const principal = new acme.ServicePrincipal("principal", { name: "deployer" });
new acme.ServicePrincipalPassword("password", { name: "ci", servicePrincipalId: principal.id });
new acme.RoleAssignment("reader", { name: "reader", principal: principal.objectId });

export const link: pulumi.Output<string> = pulumi.interpolate`portal:${principal.id}`;
