use super::check;

const FRAMES: [&str; 2] = ["@", "use crate::a::{f, T};\n@"];

fn rust(table: &str) {
    check(["src/a.rs", "src/b.rs"], FRAMES, table);
}

#[test]
fn functions() {
    rust(
        r#"
pub fn f(«a¦mut key»: u32) {}
  ok fn g() { f(x); all.map(f); }
pub fn f(a: u32«¦, b: bool») {}
  TooFew fn g() { f(1) }
  TooFew fn g() { assert!(crate::a::f((1, 2))); }
  ok fn g() { assert!(f(1, |a, b| a)); }
  Value fn g() { all.map(f); }
  ok fn g() {}
pub fn f(a: «u32¦u64») {}
  ok fn g() { f(1); }
  ArgumentType fn g() { f(x); }
pub fn f(a: «&String¦&str», b: «&Vec<u8>¦&[u8]», c: «&mut X¦&X», d: «&str¦impl AsRef<str>») {}
  ok fn g() { f(a, b, c, d); }
pub fn f(a: «&str¦String») {}
  ArgumentType fn g() { f("a"); }
pub fn f(a: «&X¦&mut X») {}
  ArgumentType fn g() { f(&x); }
pub fn f<«'a, A¦'b, B»: Read>(a: &«'a A¦'b B») -> &«'a¦'b» str {}
  ok fn g() { h(f(x)); }
pub fn f«<A: Read>(a: A)¦<A>(a: A) where A: Read» {}
  ok fn g() { f(x); }
pub fn f<A: Read«¦ + Seek»>(a: A) {}
  ArgumentType fn g() { f(x); }
pub fn f<A«¦, B»>() {}
  TypeArguments fn g() { f::<u8>(); }
pub fn f(a: «std::path::PathBuf¦PathBuf») {}
  ok fn g() { f(x); }
pub fn f()«¦ -> bool» {}
  ok fn g() { f(); }
  Result fn g() { f() }
pub fn f() -> «u8¦Option<u8>» {}
  ok fn g() { let _ = f(); }
  Result fn g() { let a = f(); h(a); }
pub fn f() -> Result<«()¦u8»> {}
  ok fn g() { f()?; f().unwrap(); }
  Result fn g() { h(f()?); }
pub «¦async »fn f() {}
  NowAsync fn g() { f(); }
  ok async fn g() { f().await; }
pub «¦unsafe »fn f() {}
  Unsafe fn g() { f(); }
  ok fn g() { unsafe { f(); } }
pub «const ¦»fn f() {}
  ok fn g() { f(); }
  NotConstant const K: () = f();
pub struct T«¦<A = u8>»; impl«¦<A>» T«¦<A>» { pub fn new() -> Self {} }
  ok fn g() { h(T::new()); }
pub «¦const »fn f() {}
  ok fn g() { f(); }
pub«¦(crate)» fn f() {}
  ok fn g() { f(); }
pub const f: [u8; «1¦2»] = x;
  ok fn g() { f.iter(); for a in f { h(a); } }
  Type fn g() { h(f); }
pub fn f() -> «Vec<u8>¦impl Iterator<Item = u8>» {}
  ok fn g() { for a in f() { h(a); } }
  Result fn g() { f().len(); }
pub fn f() -> «FlatSet¦Vec»<u8> {}
  ok fn g() { let all = f(); for a in &all { h(a); } }
pub fn f() -> «Old¦New» {} pub struct «Old¦New» { pub a: u8 }
  ok fn g() { h(f()); }
pub const f: «u8¦u16» = 1;
  ok fn g() { panic!("{}", f); }
  Type fn g() { h(f); }
"#,
    );
    let narrowed = "pub«¦(crate)» fn f() {}\n  Hidden fn g() { f(); }";
    check(["one/src/a.rs", "two/src/b.rs"], FRAMES, narrowed);
    check(["src/a.rs", "src/bin/b.rs"], FRAMES, narrowed);
    check(["core/a.rs", "core/b.rs"], FRAMES, &narrowed.replace("Hidden", "ok"));
}

#[test]
fn structs_and_methods() {
    rust(
        r#"
pub struct T { pub a: u8«¦, pub b: u8» }
  Missing fn g() { T { a: 1 }; }
  Missing fn g() { vec![T { a }]; }
  Missing impl X for T { fn g() -> Self { Self { a: 1 } } }
  ok fn g() { T { a: 1, ..base }; }
  Missing fn g(t: T) { let T { a } = t; }
  ok fn g(t: T) { let T { a, .. } = t; }
  ok fn g(t: &T) -> u8 { t.a }
pub struct T { pub a: u8«¦, b: u8» }
  Fields fn g() { T { a: 1, ..base }; }
  ok fn g(t: T) -> u8 { t.a }
pub struct T { pub a: u8, «pub ¦»b: u8 }
  Gone fn g(t: T) -> u8 { t.b }
  ok fn g(t: T) -> u8 { t.a + t.b() }
  ok fn g(t: T, other: Other) -> u8 { other.b }
pub struct T { pub a: «u8¦String», pub b: u8 }
  MemberType fn g(t: T) -> u8 { t.a }
  MemberType fn g(t: T) { panic!("{}", t.a + 1); }
  ok fn g(t: T) -> u8 { t.b }
pub struct T(pub u8«¦, pub u8»);
  TooFew fn g() { T(1); }
  Fields fn g(T(a): T) {}
  ok fn g(t: T) -> u8 { t.0 }
#[derive(Debug«¦, Clone»)] «¦#[must_use]» pub struct T { pub a: u8 }
  ok fn g(t: T) { h(T { a: 1 }, t); }
#[derive(Debug«, Clone¦»)] pub struct T { pub a: u8 }
  Gone fn g(t: T) { t.clone(); }
  ok fn g(t: T) { h(t.a); }
«#[derive(Default)]¦» pub struct T; «¦impl Default for T {}»
  ok fn g() { T::default(); }
pub struct T«¦<'a>» { a: u8 }
  ok fn g(t: T) {}
  TypeArguments struct K { t: T }
pub struct T«¦<A>» { a: u8 }
  TypeArguments fn g(t: T) {}
  ok fn g() { T::new(); }
pub struct T; impl T { pub fn new(«¦a: u8») -> Self {} pub fn m(&self«¦, a: u8») {} }
  TooFew fn g() { T::new(); }
  TooFew fn g(t: T) { t.m(); }
  TooFew fn g(t: T) { T::m(&t); }
  ok fn g(t: T) { T::m(&t, 1); Vec::new(); }
  ok fn g(t: T, other: &Other) { other.m(); }
  ok struct K { t: T, other: Other } impl K { fn g(&self) { self.other.m(); } }
  TooFew struct K { t: T, other: Other } impl K { fn g(&self) { self.t.m(); } }
pub struct T; impl T { pub fn m(«&self¦&mut self») {} pub fn n(«&mut self¦&self») -> «T¦Self» {} }
  Receiver fn g(t: &T) { t.m(); }
  ok fn g(t: &mut T) { h(t.n()); }
"#,
    );
}

#[test]
fn enums_and_traits() {
    rust(
        r#"
pub enum T { A, B(u8)«¦, C» }
  Unmatched fn g(t: T) { match t { T::A => 1, T::B(_) => 2 }; }
  Unmatched fn g(t: Option<T>) { match t { Some(T::A | T::B(_)) => 1, None => 2 }; }
  ok fn g(t: T) { match t { T::A => 1, T::B(_) => 2, _ => 3 }; }
  ok fn g(t: T) { match t { T::A => 1, other => 2 }; }
  ok fn g(t: T) { if let T::A = t { h(T::B(1)) } }
pub enum T { A«, B¦» }
  ok fn g() { h(T::A); }
  Gone fn g() { h(T::B); }
  Gone fn g(t: T) { matches!(t, T::B); }
  Gone use T::*; fn g(t: T) { match t { B => 1, _ => 2 }; }
pub enum T { A«¦(u8)», B(u8«¦, u8»), C { a: u8«¦, b: u8» }, D }
  ok fn g(t: T) { h(T::D); matches!(t, T::B(..) | T::C { .. }); }
  Fields fn g() { h(T::A); }
  TooFew fn g() { h(T::B(1)); }
  Fields fn g(t: T) { if let T::B(a) = t {} }
  Missing fn g(t: T) { if let T::C { a } = t {} }
  ok fn g(t: T) { if let T::C { a, .. } = t {} }
«¦#[non_exhaustive]» pub enum T { A }
  ok fn g(t: T) { match t { T::A => 1 }; }
pub trait T { fn m(&self);«¦ fn n(&self);» }
  Unimplemented impl T for K { fn m(&self) {} }
  ok fn g(t: &dyn T) { t.m(); }
pub trait T { fn m(&self);«¦ fn n(&self) {}» }
  ok impl T for K { fn m(&self) {} }
pub trait T { fn m(&self«¦, a: u8»); fn n(&self, «a¦b»: u8) {} }
  Implemented impl T for K { fn m(&self) {} }
  ok impl T for K { fn m(&self, a: u8) {} fn n(&self, a: u8) {} }
  TooFew fn g(k: K) { k.m(); }
  ok fn g(k: impl T) { k.n(1); }
pub trait T { «fn m(&self) {}¦» «¦type Item;» }
  Unimplemented impl T for K {}
  Gone impl T for K { type Item = u8; fn m(&self) {} }
pub trait T«¦: Other» {}
  Bases impl T for K {}
  ok fn g(t: &dyn T) {}
pub type T = «Vec<u8>¦Vec<u16>»;
  Type fn g(t: T) {}
"#,
    );
    let closed = r#"
«¦#[non_exhaustive]» pub enum T { A }
  Fields fn g(t: T) { match t { T::A => 1 }; }
«¦#[non_exhaustive]» pub struct T { pub a: u8 }
  Fields fn g() { T { a: 1 }; }
  ok fn g(t: T) -> u8 { t.a }
"#;
    check(["src/a.rs", "tests/b.rs"], FRAMES, closed);
}

#[test]
fn less_usual_rust() {
    rust(
        r#"
pub enum T { A, B«¦, C» }
  ok fn g(t: &mut T) { *t = T::A; let mut u: T = load(); u = h(u); }
  ok fn g(t: T) -> bool { t == T::A || matches!(t, T::A | T::B) }
  Unmatched use T::*; fn g(t: T) { match t { A => 1, B => 2 }; }
  Unmatched impl Show for T { fn g(&self) { match self { Self::A => 1, Self::B => 2 }; } }
pub struct T { pub a: u8«¦, pub b: u8» }
  ok fn g(t: T) -> Vec<T> { let u: T = T::default(); vec![t, u] }
  ok fn g() { T { a: 1, b: 2 }; }
  Missing fn g() { crate::a::T { a: 1 }; }
pub struct T { pub a: «u8¦u16» }
  ok fn g(t: &mut T) { t.a = 1; T { a: 2 }; }
pub struct T«;¦ { pub a: u8 }»
  Fields fn g() { h(T); }
  ok fn g(t: T) { h(t); }
pub fn f«(a: impl Read)¦<R: Read>(a: R)» {}
  ok fn g() { f(x); }
pub fn f«<'a>(a: &'a str) -> &'a str¦(a: &str) -> &str» {}
  ok fn g() { h(f(x)); all.map(f); }
pub fn f(a: «u8¦Option<u8>») {}
  ArgumentType fn g() { f(1); }
pub fn f() -> «u8¦Result<u8, Error>» {}
  Result fn g() -> u8 { f() + 1 }
pub struct T; impl T { pub fn m(«&self¦») {} }
  Receiver fn g(t: T) { t.m(); }
pub trait T { fn m(&self)«;¦ {}» fn n(&self)« {}¦;» }
  Unimplemented impl T for K { fn m(&self) {} }
  ok impl T for K { fn n(&self) {} }
  ok fn g<A: T>(a: A) { a.m(); a.n(); }
pub trait T { fn m(&self) { «1¦2» } }
  ok impl T for K { fn m(&self) {} }
"#,
    );
}
