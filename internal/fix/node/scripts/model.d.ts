import type * as ts from "typescript";

/** What the Go side asks for. Paths are absolute. */
export interface Request {
    dir: string;
    /** The program's entry point: a file or a folder. */
    main: string;
    tsconfig: string;
    sdks: { package: string; module: string; dir: string }[];
}

/** One of the things that an expression can be. Equal things are the same object. */
export type Thing = Name | Read | Written | { kind: "config"; package: string } | { kind: "nothing" } | { kind: "unknown" };

/** A provider's SDK, or something in it. */
export interface Name {
    kind: "name";
    package: string;
    path: string[];
}

/** A resource, a function's result or the config, and a way into it. */
export interface Read {
    kind: "read";
    target: Target;
    steps: Step[];
}

/** A value that the program makes at a node: a literal, a function, or a call such as `map` that builds a collection. */
export interface Written {
    kind: "written";
    node: ts.Node;
}

/** A place that takes a property or an element out of a value. */
export interface Access {
    node: ts.Node;
    /** The expression or the declaration that has the value. */
    base: ts.Node;
    /** It is missing where the key is computed, and in a loop. */
    key?: string | number;
    /** The key's text. */
    at: ts.Node;
}

// The rest mirrors package source.
export interface Span { file: string; start: number; end: number }
export interface Target { package: string; path: string[] }
export interface Step { name?: string; index?: number; span: Span; style: string }
export interface Field { name: string; key: Span; span: Span; value: Value; pinned: boolean; style: string }
export interface Call extends Target { span: Span; args?: Value; partial: boolean; options: Record<string, Value> }
export interface Reading extends Target { steps: Step[]; followed: boolean }
export interface Mention extends Target { spans: Partial<Span>[]; style: string; missing: boolean }
export interface Gap extends Partial<Target> { span: Span; names?: string[]; what: string }
export interface Value {
    span: Span;
    form: string;
    text?: string;
    fields?: Field[];
    items?: Value[];
    sources?: Value[];
    opaque?: boolean;
    type?: string;
    isRead?: boolean;
    pinned?: boolean;
    style?: string;
}
