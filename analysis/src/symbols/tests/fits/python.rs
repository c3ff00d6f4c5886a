use super::check;

fn python(table: &str) {
    check(["a.py", "b.py"], ["@\n", "from a import f, C\n@\n"], table);
}

#[test]
fn arguments() {
    python(
        r#"
def f(a«¦, b=False»): pass
  ok f(1)
  ok run(f)
def f(a«¦: str»)«¦ -> int»: pass
  ok x = f(1); use(x)
def f(«a¦name»): pass
  ok f(1)
  Gone f(a=1)
  Value run(f)
  Value f(**options)
def f(«a¦name», /): pass
  ok run(f)
def f(a«¦, b»): pass
  TooFew f(1)
  Missing f(a=1)
  ok f(1, b=2)
  Value f(*all)
def f(a, «¦*, »b=1): pass
  ok f(1, b=2)
  TooMany f(1, 2)
def f(a«¦, /»): pass
  ok f(1)
  Gone f(a=1)
def f(a«¦, *, b»): pass
  Missing f(1)
def f(a«¦, *rest, b=1, **more»): pass
  ok f(1); run(f)
def f(a, «b=1¦**more»): pass
  ok f(1, b=2)
def f(a«, **more¦»): pass
  ok f(1)
  Gone f(1, b=2)
def f(a, «¦first=0, »b=1): pass
  ok f(1, b=2)
  Moved f(1, 2)
def f(«a, b¦b, a»): pass
  ok f(a=1, b=2)
  Moved f(1, 2)
@command¶def f(context«¦, b=1»): pass
  ok f()
def f(a«=1¦»): pass
  TooFew f()
def f(a: «int¦str», b: int = 1): pass
  ArgumentType f(x)
  MemberType f(a=1)
  ok f("a")
def f(a: «int¦Optional[int]», b: «List[str]¦Sequence[str]», c: «int¦float», d: «Optional[X]¦X | None»): pass
  ok f(a, b, c, d)
"#,
    );
}

#[test]
fn results() {
    python(
        r#"
def f() -> «int¦str»: pass
  ok f()
  Result use(f())
def f() -> tuple[int, int«¦, int»]: pass
  Results a, b = f()
«¦async »def f(): pass
  NowAsync f()
  NowAsync use(f())
  ok async def g():¶  use(await f())
«async ¦»def f(): pass
  NoLongerAsync async def g():¶  await f()
"#,
    );
}

#[test]
fn classes() {
    python(
        r#"
class C:¶  def __init__(self, a«¦, b»): pass
  TooFew C(1)
  TooFew class K(C):¶  def __init__(self):¶    super().__init__(1)
  ok def g(c: C):¶  return isinstance(c, C)
class C:¶  def __init__(self, a«¦, b=1»): pass
  ok C(1); run(C)
class C:¶  def m(«self¦this», a«¦, b»): pass
  TooFew C().m(1)
  TooFew def g(c: C):¶  c.m(1)
  ok C().m(1, 2)
  ok Both = C[int] | None
  ok c = C(); other = Other(); other.m(1)
  Implemented class K(C):¶  def m(self, a): pass
class C:¶  «@staticmethod¦@classmethod»¶  def m(«¦cls, »a): pass
  ok C.m(1)
@dataclass¶class C:¶  a: int«¦¶  b: int»
  TooFew C(1)
  Missing C(a=1)
  ok def g(c: C):¶  return c.a
@dataclass¶class C:¶  a: int«¦¶  b: int = 0¶  c: list = field(default_factory=list)¶  d: ClassVar[int]»
  ok C(1)
@dataclass«¦(kw_only=True)»¶class C:¶  a: int
  ok C(a=1)
  TooMany C(1)
@dataclass¶class C:¶  «a¦b»: int
  Gone C(a=1)
class C(TypedDict):¶  a: int«¦¶  b: int»
  Missing c: C = {"a": 1}
  ok def g(c: C):¶  return c["a"]
  ok def g(c: C | None = None): pass
class C(TypedDict):¶  a: int«¦¶  b: NotRequired[int]»
  ok c: C = {"a": 1}
class C(ABC):¶  x = 1«¦¶  @abstractmethod¶  def m(self): pass»
  Unimplemented class K(C): pass
  ok class K(C):¶  def m(self): pass
class C(ABC):¶  x = 1«¦¶  def m(self): pass»
  ok class K(C): pass
class C(NamedTuple):¶  a: int«¦¶  b: int = 0»
  ok C(1).a
class C(BaseModel):¶  a: int«¦¶  b: int = Field(description="b")»
  Missing C(a=1)
class C(Exception):¶  def __init__(self, a«¦, b»): pass
  TooFew raise C(1)
  ok try: pass¶except C as error: pass
  ok try: pass¶except (C, Other): pass
  ok isinstance(x, (C, Other))
class C(Protocol):¶  x = 1«¦¶  def m(self): ...»
  Unimplemented class K(C): pass
class C«¦(Base)»:¶  def __init__(self): pass
  ok C()
class C(Enum):¶  A = 1«¦¶  B = 2»
  ok use(C.A)
  Unmatched match c:¶  case C.A: pass¶  case _: assert_never(c)
  ok match c:¶  case C.A: pass¶  case _: pass
"#,
    );
}
