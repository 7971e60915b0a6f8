// The example provider's SDK, in the shape that Pulumi generates.
import * as pulumi from "@pulumi/pulumi";

import { version } from "./version";

export class ServicePrincipal extends pulumi.CustomResource {
    declare readonly objectId: pulumi.Output<string>;

    constructor(name: string, args: pulumi.Inputs) {
        super("acme:index/servicePrincipal:ServicePrincipal", name, { ...args, objectId: undefined }, { version });
    }
}

export class ServicePrincipalPassword extends pulumi.CustomResource {
    constructor(name: string, args: pulumi.Inputs) {
        super("acme:index/servicePrincipalPassword:ServicePrincipalPassword", name, args, { version });
    }
}

export class RoleAssignment extends pulumi.CustomResource {
    constructor(name: string, args: pulumi.Inputs) {
        super("acme:index/roleAssignment:RoleAssignment", name, args, { version });
    }
}

export class Database extends pulumi.CustomResource {
    constructor(name: string, args: pulumi.Inputs) {
        super("acme:index/database:Database", name, args, { version, additionalSecretOutputs: ["dsn", "connectionString"] });
    }
}
