use super::check;

fn go(table: &str) {
    check(["a/a.go", "a/b.go"], ["package a\n@\n"; 2], table);
}

#[test]
fn functions() {
    go(r#"
func F(«a int, b int¦x, y int») {}
  ok func g() { F(a, b); run(F) }
func F(a int«¦, b bool») {}
  TooFew func g() { F(1) }
  Value func g() { run(F) }
func F(a int«¦, options ...Option») {}
  ok func g() { F(1) }
  Value func g() { run(F) }
func F(a «int¦int64») {}
  ok func g() { F(1) }
  ArgumentType func g() { F(x) }
func F(a «string¦any», b «int¦interface{}») {}
  ok func g() { F(x, y) }
func F(a «*File¦Source») {}«¦¶type Source interface { Read() }»
  ok func g() { F(x) }
func F()«¦ error» {}
  ok func g() { F(); defer F() }
func F() «int¦(int, error)» {}
  ok func g() { F() }
  Results func g() { a := F(); use(a) }
  Result func g() int { return F() }
  ok func g() { a, err := F(); use(a, err) }
func F() («int¦string», error) {}
  ok func g() { _, err := F(); use(err) }
  Result func g() { a, _ := F(); use(a) }
func F() «(int, error)¦(n int, err error)» {}
  ok func g() (int, error) { return F() }
func F[«T¦U» any](a «T¦U») {}
  ok func g() { F(x); F[int](x) }
var V «int¦string»
  Type func g() { use(V) }
"#);
}

#[test]
fn types() {
    go(r#"
type T struct { A string«¦; B string» }
  ok var t = T{A: "a"}
  ok var t = &T{}
  ok func g() { var t *T; t = load(); t = nil; use(t) }
  Fields var t = T{"a"}
  Fields var all = []T{{"a"}}
  ok func g(t *T) string { return t.A }
type T struct { A string«¦; b string» }
  Fields var t = T{"a"}
type T struct { A string«; B string¦» }
  Gone var t = T{B: "a"}
  Gone var all = map[string]*T{"a": {B: "a"}}
  Gone func g(t T) string { return t.B }
  ok func g(t T, other Other) string { return t.A + other.B }
type T struct { A «int¦string»; B int «¦`json:"b"`» }
  ok var t = T{B: 1}
  MemberType var t = T{A: 1}
  MemberType func g(t T) { use(t.A) }
type T struct { «A int¦Base» }
  ok func g(t T) { use(t.A) }
type T struct{}¶func (t «T¦*T») M(«¦a int») {}¶func (t T) N(«a¦b» int) {}
  TooFew func g(t *T) { t.M() }
  ok func g(t *T) { t.N(1) }
type T interface { M()«¦; N()» }
  ok func g(t T) { t.M() }
  Unimplemented var _ T = K{}¶func (k K) M() {}
  ok var _ T = K{}¶func (k K) M() {}¶func (k K) N() {}
type T interface { M(«¦a int») }
  TooFew func g(t T) { t.M() }
  Implemented var _ T = K{}¶func (k K) M() {}
type T interface { M(«a¦b» int) }
  ok var _ T = K{}¶func (k K) M(a int) {}¶func g(t T) { t.M(1) }
type T struct { «A int; B int¦B int; A int» }
  ok var t = T{A: 1, B: 2}
  Fields var t = T{1, 2}
type T func(a int«¦, b int»)
  TooFew func g(t T) { t(1) }
  Type var t T = func(a int) {}
type T «int¦string»
  Type var t T
"#);
    let imported = "type T struct { A int«¦; B int» }\n  ok var t = a.T{A: 1}\n  Fields var t = a.T{1}";
    check(["a/a.go", "b/b.go"], ["package a\n@\n", "package b\nimport \"shop/a\"\n@\n"], imported);
}
