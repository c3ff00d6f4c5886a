use super::check;

const FRAMES: [&str; 2] = ["export @", "import { f, T, C } from './a';\n@"];

fn typescript(table: &str) {
    check(["a.ts", "b.ts"], FRAMES, table);
}

#[test]
fn typescript_arguments() {
    typescript(
        r#"
function f(a: string«¦, b?: boolean») {}
  ok f("a");
  ok [].map(f);
  ok f(...all);
function f(a: string«¦, b = 1») {}
  ok f("a");
function f(a: string«¦, ...rest: number[]») {}
  ok f("a");
function f(«a¦key»: string) {}
  ok f(x);
  ok run(f);
function f(a: string«¦, b: boolean») {}
  TooFew f("a");
  ok f("a", true);
  ok export { f };
  ok type Other = 1;
  Value run(f);
  Value f(...all);
  TooFew f?.("a");
const f = (a: string«, b?: boolean¦») => {};
  ok f("a");
  TooMany f("a", true);
function f(a: string, b«?¦»: number) {}
  TooFew f("a");
  ok f("a", 1);
function f(«a: string, b: string¦b: string, a: string») {}
  Moved f(x, y);
function f(a: string, b?: «number¦Date») {}
  ok f("a");
  ArgumentType f("a", 1);
  ArgumentType f("a", x);
  ok f("a", new Date());
  ok function g(when: Date) { f("a", when); }
function f(a: «string¦string | number») {}
  ok f(x);
function f(a: «string | number¦string») {}
  ArgumentType f(x);
  ArgumentType f(1);
  ok f("a");
function f(a: «string[]¦readonly string[]», b: «Item¦unknown», c: «'a'¦string») {}
  ok f(x, y, z);
function f(mode: 'a' | 'b'« | 'c'¦») {}
  ok f('a');
  Gone f('c');
  ArgumentType f(x);
function f<«T¦Item»>(a: «T¦Item»): «T¦Item» { return a; }
  ok const x = f<string>(y); use(x);
function f<T«¦, U»>(a: T) {}
  ok f(1);
  TypeArguments f<number>(1);
function f<T«¦, U = T»>(a: T) {}
  ok f<number>(1);
function f<T«¦ extends Item»>(a: T) {}
  ArgumentType f(x);
function f(a: string): void; «export function f(a: string, b: number): void;¦» export function f(a: any, b?: any) {}
  ok f("a");
  TooMany f("a", 1);
function f(a: string): void; «¦export function f(a: number): void;» export function f(a: «string¦any») {}
  ok f(x);
function f(each: (a: string«¦, at: number») => void) {}
  ok f((a) => {});
  ok f(handler);
function f(each: (a: «string¦number») => void) {}
  ok f(() => {});
  ArgumentType f((a) => a.trim());
"#,
    );
}

#[test]
fn typescript_options_and_the_types_that_a_function_rests_on() {
    typescript(
        r#"
function f({ a«¦, b» }: { a: string«¦; b?: number» }) {}
  ok f({ a: "" });
  ok f(options);
function f({ a«¦, b» }: { a: string«¦; b: number» }) {}
  Missing f({ a: "" });
  Missing const o = { a: "" }; f(o);
  ok f({ a: "", b: 1 });
  ok f({ ...rest, a: "" });
  ArgumentType f(options);
function f(o: { a?: string«; b?: number¦» }) {}
  ok f({ a: "" });
  Gone f({ b: 1 });
function f(o: Own) {} interface Own { a: string«¦; b: number» }
  Missing f({ a: "" });
  ok f(options);
function f(o: «{ a: string }¦Own») {} «¦interface Own { a: string; b?: 1 }»
  ok f({ a: "" });
  ok f(options);
function f(): Own { return x; } interface Own { a: string«; b: number¦» }
  ok f().a;
  ok use(f());
  Gone const { b } = f();
function f(o: All) {} interface All extends Required<Own> {} interface Own { a?: 1«¦; b?: 1» }
  Missing f({ a: 1 });
function f(o: Omit<Own, 'b'>, p: Partial<Own>) {} interface Own { a: 1«¦; b: 1» }
  ok f({ a: 1 }, {});
function f(o: Pick<Other, 'a'«¦ | 'b'»>) {}
  ok f(other);
function f(o: Other«¦ & { more?: 1 }») {}
  ok f(other);
function f(o: Other«¦ & { more: 1 }») {}
  ArgumentType f(other);
function f(all: Own[]) {} type Own = { inner: Inner }; type Inner = { a: «string¦number» }
  MemberType f([{ inner: { a: "" } }]);
  ok f([{ inner: { a: 1 } }]);
"#,
    );
}

#[test]
fn typescript_results() {
    typescript(
        r#"
function f(): «string¦number» { return x; }
  ok f();
  ok if (f()) {}
  Result const a = f(); use(a);
  Result f().trim();
function f(): «string | undefined¦string» { return x; }
  ok use(f());
function f(): «Item¦Item | undefined» { return x; }
  Result f().name;
  ok f()?.name;
  ok use(f() ?? other);
function f()«¦: string» { return x; }
  ok use(f());
function f(): «void¦boolean» {}
  ok const g = () => f();
«¦async »function f(): «string¦Promise<string>» { return x; }
  ok f();
  ok use(await f());
  ok async function g() { return f(); }
  NowAsync use(f());
  NowAsync if (!f()) {}
  ok void f();
  NowAsync const a = f(); a.trim();
«async ¦»function f() {}
  ok use(await f());
  NoLongerAsync f().then(next);
function f(): { a: string«; b: string¦; c: string» } { return x; }
  ok const { a } = f(); use(a);
  ok const r = f(); use(r.a);
  Gone const r = f(); use(r.b);
  Result use(f());
function f(): [string«¦, number»] { return x; }
  ok const [a] = f(); use(a);
const f: Map<string, «string¦number»> = x;
  ok f.has("a"); f.set("a", 1);
  Type use(f.get("a"));
const f = «1¦"a"»;
  Type use(f);
const f = «1¦2»;
  ok use(f);
«function f() {}¦const f = 1;»
  Type f();
function f(): «Other¦Other & { more: 1 }» { return x; }
  ok use(f());
const f: «string¦number» = x;
  Type use(f);
  ok export default f;
"#,
    );
}

#[test]
fn typescript_types() {
    typescript(
        r#"
interface T { a: string«¦; b?: string» }
  ok const t: T = { a: "" };
  ok class K implements T { a = ""; }
interface T { a: string«¦; b: string» }
  Missing const t: T = { a: "" };
  Missing const t = { a: "" } satisfies T;
  Missing const all: T[] = [{ a: "" }];
  Missing function g(): T { return { a: "" }; }
  Missing async function g(): Promise<T | null> { return { a: "" }; }
  Missing function g(t: T) {} g({ a: "" });
  Unimplemented class K implements T { a = ""; }
  ok abstract class K implements T { a = ""; }
  ok interface K extends T { c: 1 }
  ok const t: T = { ...other, a: "" };
  ok const t: Partial<T> = { a: "" };
  ok const t = { a: "" } as T;
  ok let t: T | null; t = load(); t = null; use(t[key]);
  Missing let t: T; t = { a: "" };
  ok function g(t: T) { return t.a; }
interface T { a: string«; b: string¦» }
  ok function g(t: T) { return t.a; }
  Gone function g(t: T) { return t.b; }
  Gone function g({ b }: T) {}
  Gone function g(all: T[]) { return all.map((t) => t.b); }
  Gone const t: T = { a: "", b: "" };
  Gone type B = T["b"];
  Gone type B = Pick<T, "b">;
  ok function g(t: T, other: Other) { return other.b; }
  ok class K { b = 1; g(t: T) { return this.b; } }
interface T { a?: 1«¦; b?: 1» }
  Missing const all = { a: "" } satisfies Record<keyof T, string>;
interface T { [one]: 1«¦; [two]: 1» }
  Missing const t: T = { [one]: 1 };
interface T { name: «string¦number»; fullName: «string¦number» }
  MemberType let all: T[]; all.map((t) => t.name);
  MemberType let all: T[]; use(other.fullName);
  ok let all: T[]; use(error.name);
interface T { a«¦?»: string }
  ok const t: T = { a: "" };
  ok function g(t: T) { return t.a?.length; }
  MemberType function g(t: T) { return t.a.length; }
interface T { a«?¦»: string }
  ok function g(t: T) { use(t.a); }
  Missing const t: T = {};
interface T { a: «string¦string | number»; b: 1 }
  ok const t: T = { a: x, b: 1 };
  ok function g(t: T) { t.a = x; use(t.b); }
  MemberType function g(t: T) { use(t.a); }
interface T { «¦readonly »a: string }
  ok function g(t: T) { use(t.a); }
  ReadOnly function g(t: T) { t.a = ""; }
interface T «¦extends Base »{ a: string«; b: string¦» }
  ok function g(t: T) { return t.b; }
«interface T¦type T =» { a: string }
  ok const t: T = { a: "" }; use(t.a);
interface T { m(a: string«¦, b: number»): void }
  TooFew function g(t: T) { t.m(""); }
  ok class K implements T { m(a: string) {} }
interface T { m(a: «string¦number»): void }
  Implemented class K implements T { m(a: string) {} }
  ok class K implements T { m(a: number) {} }
interface T«¦<A>» { a: string }
  TypeArguments let t: T;
interface T«¦<A = string>» { a: string }
  ok let t: T;
type T = 'a' | 'b'«¦ | 'c'»;
  ok const t: T = 'a';
  ok function g(t: T) { switch (t) { case 'a': return 1; case 'b': return 2; default: return 3; } }
  Unmatched function g(t: T) { switch (t) { case 'a': return 1; case 'b': return 2; } }
  Unmatched function g(t: T) { switch (t) { case 'a': case 'b': break; default: assertNever(t); } }
  Unmatched const names: Record<T, number> = { a: 1, b: 2 };
type T = 'a' | 'b'« | 'c'¦»;
  ok const t: T = 'a';
  Gone const t: T = 'c';
  Gone function g(t: T) { return t === 'c'; }
type T = { is: 'a' } | { is: 'b' }«¦ | { is: 'c' }»;
  ok const t: T = { is: 'a' };
  Unmatched function g(t: T) { switch (t.is) { case 'a': return 1; case 'b': return 2; } }
type T = «string¦number»;
  Type let t: T;
type T = «string¦string | number»;
  ok let t: T = "";
type T = (a: string«¦, b: number») => void;
  ok const t: T = (a) => {};
  TooFew function g(t: T) { t(""); }
enum T { A, B«¦, C» }
  ok use(T.A);
  Unmatched function g(t: T) { switch (t) { case T.A: return 1; case T.B: return 2; } }
enum T { A«, B¦» }
  ok use(T.A);
  Gone use(T.B);
"#,
    );
}

#[test]
fn typescript_classes() {
    typescript(
        r#"
class C { constructor(a: string«¦, b: number») {} }
  TooFew new C("");
  TooFew class K extends C { constructor() { super(""); } }
  ok function g(c: C) { return c instanceof C; }
  Value register(C);
class C { «¦constructor(a?: string) {}» }
  ok new C(); register(C);
class C { «¦private »constructor() {} }
  Hidden new C();
class C { m(a: string«¦, b: number») {} n() {} }
  TooFew new C().m("");
  TooFew function g(c: C) { c.m(""); }
  TooFew class K extends C { g() { this.m(""); } }
  TooFew let c: C; make().m("");
  ok let c: C; make().m("", 1);
  ok new C().n();
  ok new C(); const other = new Other(); other.m("");
class C { static m(a: string«¦, b?: number») {} }
  ok C.m("");
class C { «¦protected »m() {} }
  Hidden new C().m();
class C { a: «string¦number» = x; }
  MemberType use(new C().a);
  ok new C();
abstract class C { «¦abstract m(): void;» }
  Unimplemented class K extends C {}
  ok class K extends C { m() {} }
abstract class C { «¦m() {}» }
  ok class K extends C {}
class C «¦implements Other »{}
  ok new C();
"#,
    );
}

#[test]
fn components() {
    let table = r#"
function C(props: { a: string«¦; b?: string» }) {}
  ok <C a="" />;
function C(props: Props) {} interface Props { a: string«¦; b: string» }
  Missing <C a=""></C>;
  ok <C {...props} />;
const C: React.FC<{ a?: string«; b?: string¦» }> = () => null;
  ok <C a="" key="1" />;
  Gone <C b="" />;
function C(«¦props: { a?: string }») {}
  ok <C />;
"#;
    check(["a.tsx", "b.tsx"], FRAMES, table);
}

#[test]
fn javascript() {
    let table = r#"
function f(a«¦, b») {}
  TooFew f(1);
  ok f(1, 2);
  ok f();
  TooFew require('./a').f(1);
function f(a«¦, b = 2») {}
  ok f(1);
function f(«a¦key») {}
  ok f(1);
function f(a, «¦first, »b = 1, c = 1) {}
  Moved f(1, 2);
function f({ a«, b¦» }) {}
  ok f({ a: 1 });
  Gone f({ a: 1, b: 2 });
function f({ a«¦, b = 1» } = {}) {}
  ok f({ a: 1 }); f(); f(x);
function f({ a, «b¦...rest» }) {}
  ok f({ b: 1 });
function f(«a, b¦») { return arguments[1]; }
  ok f(1, 2);
«¦async »function f() {}
  ok f(); f().then(next);
  NowAsync f().name;
class C { constructor(a«¦, b») {} m(«¦a») {} }
  TooFew new C(1);
  TooFew new C(1, 2).m();
"#;
    check(["a.js", "b.js"], FRAMES, table);
}

#[test]
fn less_usual_typescript() {
    typescript(
        r#"
interface T { a: string«¦; b: string» }
  ok let t: T | null = null;
  ok function g(): T | undefined { return undefined; }
  ok function g(t?: T): T { return t ?? load(); }
  ok class K { private t: T; constructor(t: T) { this.t = t; } }
  ok const all = new Map<string, T>(); let keys: keyof T;
  Missing class K { t: T = { a: "" }; }
  Missing const g = (): T => ({ a: "" });
  Missing const byName: Record<string, T> = { one: { a: "" } };
  Missing function g(t: T = { a: "" }) {}
function f(): «Promise<string>¦string | Promise<string>» { return x; }
  ok use(await f());
function f(a: «Item¦Item | null», «b: number¦b?: number», c: «number¦any») {}
  ok f(x, y, z); run(f);
function f(«a: string¦...all: string[]») {}
  ok f(x);
function f(«...all: string[]¦a: string») {}
  ok f(x);
  TooMany f(x, y);
function f(a: string«¦ = "a"») {}
  ok f(x);
function f(«¦this: Window, »a: string) {}
  ok f(x);
function f(a: string«¦, b: number») {}
  TooFew import * as api from './a'; api.f("a");
  TooFew const { f: g } = await import('./a'); g("a");
  ok function g(f: (a: string) => void) { f("a"); }
const f: «Handler¦(a: string) => void» = x;
  ok f("a");
  TooFew f();
class C<A«¦, B = A»> { constructor(a: A) {} }
  ok let c: C<string> = new C<string>("");
class C { get a(): string { return x; } «set a(value: string) {}¦» }
  ok use(new C().a);
  ReadOnly new C().a = "";
class C { «¦async »m() {} «¦static »n() {} }
  ok new C().m();
  NowAsync use(new C().m());
  Receiver new C().n();
class C { m(a: «string¦number») {} }
  Implemented class K extends C { m(a: string) {} }
«¦abstract »class C {}
  Hidden new C();
  ok class K extends C { constructor() { super(); } }
enum T { A = «1¦2» }
  ok use(T.A, Object.values(T));
type T = { a: string } & { b«¦?»: 1 };
  ok const t: T = { a: "", b: 1 };
interface T { «a: string; b: 1¦b: 1; a: string» }
  ok const t: T = { a: "", b: 1 }; use(t);
interface T { inner: { a: string«¦; b: 1» } }
  ok function g(t: T) { use(t.inner.a, t.inner); }
  Missing const t: T = { inner: { a: "" } };
"#,
    );
}
