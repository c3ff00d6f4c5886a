use super::{changes, exports, outline, uses};

#[test]
fn es_module_exports() {
    exports(
        "a.ts",
        "export function f() {}\nfunction g() {}\nexport const a = 1, { b, c: d } = x;",
        "f a b d",
    );
    exports(
        "a.mts",
        "export interface I {}\nexport type T = 1;\nexport enum E {}\nexport namespace N {}",
        "I T E N",
    );
    exports(
        "a.ts",
        "export declare function f(): void;\nexport abstract class C { m() {} private p() {} }",
        "f C C.m",
    );
    exports("a.js", "function f() {}\nexport { f as g, f as default };", "g default");
    exports("a.jsx", "export default function App() { return <a/>; }", "default");
    exports("a.ts", "export * from './b';\nexport * as c from './c';", "*=./b: c=./c:");
    exports("a.ts", "export type * from './b';", "*=./b:");
    exports("a.js", "export { a as b, default as c } from './b';", "b=./b:a c=./b:default");
    exports(
        "a.ts",
        "import { a } from './b';\nexport { a as z };\nexport default a;",
        "z=./b:a default=./b:a",
    );
}

#[test]
fn commonjs_exports() {
    exports("a.cjs", "exports.a = 1;\nmodule.exports.b = function () {};", "a b");
    exports(
        "a.js",
        "function a() {}\nmodule.exports = { a, b: 1, c() {}, ...require('./d') };",
        "a b c *=./d:",
    );
    exports("a.js", "module.exports = require('./b');", "default=./b:default *=./b:");
    exports("a.js", "exports.x = require('./b').y;", "x=./b:y");
    exports("a.cts", "function f() {}\nexport = f;", "default");
}

#[test]
fn javascript_uses() {
    uses("a.ts", "import d, { a as b, type T } from 'm';", "m:T m:a m:default");
    uses(
        "a.tsx",
        "import * as n from 'm';\nlet x: n.T = <n.View a={n?.b} c={n['c']}/>;",
        "m:T m:View m:b m:c",
    );
    uses("a.js", "import * as n from 'm';\nconst { a } = n; other.n.z; // n.y", "m:a");
    uses(
        "a.js",
        "const { a, b: c } = require('m'), n = require('n');\nn.d(); require('o').e;",
        "m:a m:b n:d o:e",
    );
    uses("a.ts", "const { a } = await import('m');\nimport('n').then(x => x.b);", "m:a n:b");
    uses("a.ts", "type A = import('m').T;\nimport n = require('n');\nn();", "m:T n:default");
    uses("a.ts", "export function f() {}\nfunction g(f) { f(); }\nconst s = 'f';", "");
    uses("a.ts", "export function f() {}\nf();", ":f");
}

#[test]
fn commonjs_exports_by_other_names() {
    for (text, expected) in [
        ("const api = {};\napi.a = 1;\nmodule.exports = api;", "a"),
        ("var app = exports = module.exports = {};\napp.a = 1;", "a"),
        ("function f() {}\nf.a = 1;\nmodule.exports = f;", "default a"),
        ("class S { a() {} static b() {} }\nmodule.exports = new S();", "a default"),
        ("class S { a() {} static b() {} }\nmodule.exports = S;", "default default.a default.b b"),
        ("Object.assign(module.exports, { a: 1 });", "a"),
        ("const more = { a: 1, ...more };\nmodule.exports = { ...more };", "a"),
        ("if (typeof module !== 'undefined') { module.exports = { a: 1 }; }", "a"),
        ("const other = {};\nother.a = 1;", ""),
    ] {
        exports("a.js", text, expected);
    }
}

#[test]
fn exports_that_cannot_be_read_are_not_removed() {
    let before = "module.exports = { a: 1 };";
    for after in
        ["module.exports = { ...make() };", "(function () { module.exports = x; })();", "fill(exports);"]
    {
        changes("a.js", before, after, "");
    }
    changes("a.js", before, "module.exports = make();", "default Added");
    changes("a.js", before, "function f() { exports.a = 1; }", "");
    for rest in [
        "Object.keys(exports);",
        "function f() { exports.b = 1; }",
        "Object.defineProperty(exports, 'b', {});",
    ] {
        changes("a.js", before, rest, "a Removed");
    }
    for rest in ["module.exports = make();", "class E extends Error {}\nmodule.exports = E;"] {
        changes("a.js", &format!("{rest}\nmodule.exports.a = 1;"), rest, "a Removed");
    }
    let heir = "class S extends B { a() {} }\nmodule.exports = new S();";
    changes("a.js", heir, &heir.replace("a() {}", ""), "");
    let instance = "class S { a() {} }\nmodule.exports = new S();";
    changes("a.js", instance, &instance.replace("a() {}", ""), "a Removed");
    changes("a.js", instance, &instance.replace("new S()", "wrap(new S())"), "default Body");
    changes("a.js", instance, &instance.replace("{ a() {} }", "extends B {}"), "");
}

#[test]
fn modules_that_are_loaded_later() {
    uses("a.tsx", "React.lazy(() => import('m')); other(() => import('n'));", "m:default");
    uses("a.js", "const [, { a }, x] = await Promise.all([1, import('m'), import('n')]);\nx.b;", "m:a n:b");
    uses("a.js", "let x = require('m');\nif (y) x = require('n');\nx.a;", "m:a");
    uses("a.js", "const x = require('m');\n{ for (let x = 0;;) x.b; x.a; }", "m:a");
    uses("a.js", "Promise.all([import('m')]).then(([x]) => x.a);", "m:a");
}

#[test]
fn a_function_is_the_same_however_it_is_written() {
    let forms = [
        "export function f(a) { g(); }",
        "export const f = (a) => { g(); };",
        "export const f = function named(a) { g(); };",
        "exports.f = function (a) { g(); };",
        "module.exports.f = a => { g(); };",
        "module.exports = { f(a) { g(); } };",
        "module.exports = { f: function (a) { g(); } };",
        "function f(a) { g(); }\nmodule.exports = { f };",
    ];
    for (path, form) in ["a.js", "a.ts"].into_iter().flat_map(|path| forms.map(|form| (path, form))) {
        changes(path, forms[0], form, "");
        changes(path, &forms[0].replace("(a)", "(a, b)"), form, "f Signature");
    }
    changes("a.ts", "export function f() {}", "export const f = 1;", "f Signature");
    changes("a.ts", forms[0], "export const f = async (a) => { g(); };", "f Signature");
    changes("a.js", "export class C { m(a) {} }", "export class C { m = (a) => {} }", "C Body");
    changes("a.js", "exports.a = 1;", "const a = 1;\nmodule.exports = { a };", "");
}

#[test]
fn only_a_value_can_be_lost_to_a_type_only_export() {
    let export = |declaration: &str, expected| {
        let [before, after] =
            ["export { A };", "export type { A };"].map(|line| format!("{declaration}\n{line}"));
        changes("a.ts", &before, &after, expected);
        changes("a.ts", &after, &before, "");
    };
    export("class A { m() {} }", "A TypeOnly");
    export("enum A {}", "A TypeOnly");
    export("interface A {}\nconst A = 1;", "A TypeOnly");
    export("interface A {}", "");
    export("type A = 1;", "");

    let needs_value = |line: &str| {
        let found = outline("a.tsx", &format!("import {{ A }} from './a';\n{line}"));
        found.uses.iter().any(|found| found.values > 0)
    };
    for line in
        ["A();", "<A/>;", "let b = { A };", "class B extends A {}", "let b: A = A.one;", "export default A;"]
    {
        assert!(needs_value(line), "{line}");
    }
    for line in
        ["", "let b: A.One;", "let b: typeof A.one;", "class B implements A {}", "f<A>();", "export { A };"]
    {
        assert!(!needs_value(line), "{line}");
    }
}

#[test]
fn a_half_typed_line_swallows_no_export() {
    for line in ["const z =", "type Z =", "z +", "f(z,"] {
        changes("a.ts", "export const a = 1;", &format!("{line}\nexport const a = 1;"), "");
    }
}
