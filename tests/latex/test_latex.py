"""LaTeX in both directions. What a formula must mean is written in the plain language."""

# ruff: noqa: E501

import subprocess
import sys
from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.audit.language import parse
from exact.base.errors import InputError
from exact.bounds.catalogue import QUANTITIES
from exact.latex.inline import to_plain
from exact.latex.names import Names
from exact.numbers.reading import plain_formula
from exact.syntax.derivations import DerivationParser
from exact.syntax.parser import parse_term
from exact.syntax.tokens import ParseError, Source
from exact.terms.latex import to_latex
from exact.terms.term import number, variable

DECLARED = """theorem t
let n, M, m : int  let x, y, z, a, b, c, s, alpha, epsilon, size, x_1, y2, xi, β : real
let j, jhat, f, fhat : index  let R, Rhat, w, Rstar, Lhat_n, p : index -> real
let f_hat : index -> index  let u : int -> real  let G : index, index -> real
random X : index -> real  define S[k] = w[k] > 0  define T[int i] = u[i] > 0
let H : set  let F : index -> set  let psi : real -> real  random Y, Z : real  define A = Y > 0
"""


def declarations(declared):
    names = Names()
    to_plain(Source.of(f"{declared} show 0 < 1".removeprefix("theorem t"), "names"), names)
    return names


def read(text, declared=DECLARED):
    reader = DerivationParser(Source.of(f"{declared} show 0 < 1", "names"))
    reader.blocks()
    names, reader = (
        reader.names,
        DerivationParser(to_plain(Source.of(text, "f"), declarations(declared))),
    )
    reader.names = names
    found = [reader.term_or_statement()]
    while reader.accept(","):
        found.append(reader.term_or_statement())
    reader.finish()
    return found


def table(text):
    return [[cell.strip() for cell in row.split(" :: ")] for row in text.strip().splitlines()]


READINGS = table(r"""
    2ab - \frac{a}{b}c + \frac12 x        :: 2*a*b - a/b*c + 1/2*x
    \dfrac{a+b}{2c} \cdot \tfrac 1n       :: (a + b)/(2*c)*(1/n)
    -ab/c                                 :: -a*b/c
    -\frac ab                             :: -(a/b)
    a \times -b                           :: a*(-b)
    x^2y + x^{-2s} - 2^{x}                :: x^2*y + x^(-2*s) - 2^x
    n 2^n                                 :: n*2^n
    \sqrt2 n + \sqrt[4]{x}                :: sqrt(2)*n + x^(1/4)
    \sqrt[3]{x + 1}                       :: max(x + 1, 0)^(1/3) - max(-(x + 1), 0)^(1/3)
    \log x + \ln(x) M                     :: log(x) + log(x)*M
    \log x \log y                         :: log(x)*log(y)
    \log\log n - \log x^2                 :: log(log(n)) - log(x^2)
    \log^2 x + \log_2 M + \log_{10}(x)    :: log(x)^2 + log2(M) + log(x)/log(10)
    \log\frac{2}{\alpha}                  :: log(2/alpha)
    \log\{2M/(a b)\}/(2n)                 :: log(2*M/(a*b))/(2*n)
    2e^{-x} + \mathrm{e} + \exp\bigl[x\bigr] :: 2*exp(-x) + exp(1) + exp(x)
    \pi x                                 :: pi*x
    x(1-x) + n(\log n)^2 + 2(0.06)        :: x*(1 - x) + n*log(n)^2 + 2*0.06
    |x| + 2|y| - |x||y|                   :: abs(x) + 2*abs(y) - abs(x)*abs(y)
    ||x|-|y||                             :: abs(abs(x) - abs(y))
    \left|2|x|-1\right|                   :: abs(2*abs(x) - 1)
    \big|2|x|-1\big|                      :: abs(2*abs(x) - 1)
    \lvert x\rvert y \lceil z\rceil       :: abs(x)*y*ceil(z)
    \left\lfloor x\right\rfloor^2         :: floor(x)^2
    \min\{a, b, c\} - \max(a, b)          :: min(a, b, c) - max(a, b)
    1.5\times10^{-3} x                    :: 1.5e-3*x
    0.142857142857142857\ldots            :: 1/7
    x/x + 0\log x                         :: x/x + 0*log(x)
    \displaystyle a\,b \! + {c}.          :: a*b + c
    α ≤ β − 1                             :: alpha <= β - 1
    \varepsilon + \beta + \mathit{size}   :: epsilon + β + size
    x_1 + y_{2}                           :: x_1 + y2
    \widehat R_j + \hat{R}_{\hat\jmath}   :: Rhat[j] + Rhat[jhat]
    R_j^* + R^\star_{\widehat j} + R_j^2  :: Rstar[j] + Rstar[jhat] + R[j]^2
    \hat L_n(\hat f_j) - R(\hat f)^2      :: Lhat_n[f_hat[j]] - R[fhat]^2
    G_{j,f} + G_{jf} + G_j(f) + u_{n+1}   :: G[j, f] + G[j, f] + G[j, f] + u[n + 1]
    \operatorname{penalty}(n, \alpha, \mathit{size} = M) :: penalty(n, alpha, size=M)
    0 < x \leq 1, x \neq y                :: 0 < x <= 1, x != y
    x \approx -1.50 \times 10^{-3}        :: x ~ -1.50e-3
    x \approx 0.25 + 0.5 = 0.75           :: x ~ 0.75 = 0.25 + 0.5
    (a, b) = (1, 2)                       :: a = 1, b = 2
    a \le b,\quad c \le x                 :: a <= b, c <= x
    \sum_j w_j + 1 \le R_j                :: sum(k: w[k]) + 1 <= R[j]
    a \sum_{k \in J} 2 w_k / b            :: a*sum(k: 2*w[k]/b)
    \sum_{k \in S} w_k + \sum_{i \in T} u_i :: sum(k if w[k] > 0: w[k]) + sum(int i if u[i] > 0: u[i])
    \sum\limits_{i=-1}^n u_i              :: sum(-1 <= i <= n: u[i])
    \sum_{i=1}^\infty 2^{-i}              :: sum(i >= 1: 2^(-i))
    \sum_{0 < i < n} u_i                  :: sum(1 <= i <= n - 1: u[i])
    \sum_{k, l : R_k < R_l} G_{kl}        :: sum(k, l if R[k] < R[l]: G[k, l])
    \inf_{j \in \mathcal J}\{R_j + a\} + b :: inf(k: R[k] + a) + b
    \inf_{i=-1}^n u_i                     :: inf(int i if -1 <= i <= n: u[i])
    \inf_{k, l : R_k < R_l} G_{kl}        :: inf(k if exists l if R[k] < R[l]: true: inf(l if R[k] < R[l]: G[k, l]))
    \sum_{k \in S, i \in T} u_i           :: sum(k if w[k] > 0: sum(int i if u[i] > 0: u[i]))
    \sup_k (a + 1) R_k                    :: sup(k: (a + 1)*R[k])
    \min_{1 \le m \le n} u_m              :: inf(int 1 <= i <= n: u[i])
    \forall k \in J, R_k > 0              :: forall k: R[k] > 0
    \forall k\; \exists l: R_k > R_l      :: forall k: exists l: R[k] > R[l]
    R_k > 0 \quad \text{for all } k \in S :: forall k: w[k] > 0 implies R[k] > 0
    \Pr\{\exists k: X_k > 0\}             :: P(exists k: X[k] > 0)
    \mathbb P[X_j > 0, X_f > 0]^2         :: P(X[j] > 0 and X[f] > 0)^2
    P(X_k > 0 \text{ for some } k)        :: P(exists k: X[k] > 0)
    x \le a \vee b                        :: x <= max(a, b)
    2a \wedge b \wedge \frac1n \le x + 1  :: min(2*a, b, 1/n) <= x + 1
    \log(1 \vee x) + (a \wedge b)         :: log(max(1, x)) + min(a, b)
    R_k \le a \vee b \quad \forall k      :: forall k: R[k] <= max(a, b)
    a < b \wedge c > x                    :: a < b and c > x
    (a < b) \vee (c < x)                  :: a < b or c < x
    a < b \ \wedge \ c < x                :: a < b and c < x
    S_j \wedge S_f                        :: S[j] and S[f]
    \ln{(2/x)} + \widehat{L_n}(f)         :: log(2/x) + Lhat_n[f]
    a \overset{(i)}{\le} b \qedhere       :: a <= b
    a := \underbrace{b - c}_{\ge 0} + 5\% :: a = b - c + 0.05
    n = 10{,}000                          :: n = 10000
    x \in (0, 1], y \in [a, \infty)       :: 0 < x <= 1, y >= a
    m \in \{1, 2, \dots, n\}              :: 1 <= m <= n
    u_1 + u_2 + \dots + u_n               :: sum(1 <= i <= n: u[i])
    \Pr(\{X_j > 0\}^c \cup \bigcap_k \{X_k > 1\}) :: P(not X[j] > 0 or forall k: X[k] > 1)
    \mathbb{E}[Y] + \mathbb E Y^2 - E[YZ] :: E(Y) + E(Y^2) - E(Y*Z)
    \mathbb{E}[Y]^2 + \mathbb E\bigl[(Y - a)^2\bigr] :: E(Y)^2 + E((Y - a)^2)
    \mathbb{E}_{Y \sim D}\, e^{sY}        :: E(exp(s*Y))
    \operatorname{Var}(Y + Z) \mathrm{Var}[Y] :: Var(Y + Z)*Var(Y)
    \Pr(Y > 0 | Z > 0, A)                 :: P(Y > 0 given Z > 0 and A)
    \mathbb E\left[|Y| \,\middle|\, A^c\right] :: E(abs(Y) given not A)
    \mathbf 1\{Y > a\} + \mathbb{1}_{A} + \mathbb I[j \ne f] :: indicator(Y > a) + indicator(A) + indicator(j != f)
    |H| \log|\mathcal F_j|                :: count(H)*log(count(F[j]))
    |\{k \in H : R_k > 0\}| + \#S         :: count(k in H: R[k] > 0) + count(k: S[k])
    j \in H \setminus \{f\}, f \notin F_j :: j in H and j != f, not f in F[j]
    F_j \subseteq H \cup S                :: forall k in F[j]: k in H or S[k]
    \min_{k \in H} R_k - \max_k w_k       :: min(k in H: R[k]) - max(k: w[k])
    \max_{i \in [n]} u_i                  :: sup(int 1 <= i <= n: u[i])
    \hat j \in \arg\min_{k \in H} R_k     :: jhat in H and forall k in H: R[jhat] <= R[k]
    \prod_{i=1}^n (1 - u_i) \le \binom{n}{m} m! :: prod(1 <= i <= n: 1 - u[i]) <= choose(n, m)*factorial(m)
    \inf_{s > 0} \psi(s)                  :: inf(real s > 0: psi(s))
    \sup\{t \in (0, 1) : \psi(t) \le a\}  :: sup(real 0 < t < 1 if psi(t) <= a: t)
    \forall t \in \mathbb R: t^2 \ge 0    :: forall real t: t^2 >= 0
    \log n = o(n^a) \text{ as } n \to \infty :: log(n) = o(n^a) as int n -> infinity
    e^x - 1 = \Theta(x) \quad \text{as } x \to 0^+ :: exp(x) - 1 = Theta(x) as real x -> 0
    \neg a < b \lor b < c \implies x > 0  :: not a < b or b < c implies x > 0
""")


@pytest.mark.parametrize(("latex", "plain"), READINGS)
def test_readings(latex, plain):
    assert read(f"${latex}$") == read(plain)


@pytest.mark.parametrize(
    ("mixed", "plain"),
    table(r"""
        2*$a + b$^2                        :: 2*(a + b)^2
        x - $a - b$                        :: x - (a - b)
        x/$2n$                             :: x/(2*n)
        $$a$$ <= $b \le c$                 :: a <= b <= c
        sum(k: $w_k R_k$)                  :: sum(k: w[k]*R[k])
        x ~ $0.10$                         :: x ~ 0.10
        $a < b \lor b < c$ and x > 0       :: (a < b or b < c) and x > 0
        $\forall j: R_j > 0$ and w[j] > 0  :: (forall k: R[k] > 0) and w[j] > 0
    """),
)
def test_a_formula_is_one_unit_in_plain_text(mixed, plain):
    assert read(mixed) == read(plain)


@pytest.mark.parametrize(
    ("latex", "column", "message"),
    table(r"""
        1 + \log 2M            :: 5 :: write \log(2M) or (\log 2)M
        1/2n                   :: 1 :: write \frac{1}{2n} or \frac{1}{2}n
        a/b/c                  :: 1 :: write \frac{a}{b/c} or \frac{a}{b}/c
        a/b\cdot c             :: 1 :: is ambiguous
        -\log_2 x/2            :: 2 :: write \log_2(x/2) or (\log_2 x)/2
        \log 2\exp(x)          :: 1 :: is ambiguous
        \log(x)^2              :: 1 :: write (\log(x))^2 or \log((x)^2)
        \log(2)(1+x)           :: 1 :: is ambiguous
        \log^{-1} x            :: 6 :: write this power outside
        \log{x+1}              :: 5 :: write (x+1) or x+1
        {a+b}c                 :: 1 :: is ambiguous
        {\inf_k R_k} a         :: 1 :: is ambiguous
        2\frac12               :: 1 :: write 2 \cdot \frac12 or 2 + \frac12
        2{\frac{1}{2}}         :: 1 :: is ambiguous
        2{3}                   :: 1 :: is ambiguous
        1\,500                 :: 1 :: is ambiguous
        \min(1,000, x)         :: 8 :: cannot start with 0
        x < 0,5 < y            :: 5 :: write 0.5 or 05 or 0, 5
        \frac{a}{b}^2          :: 1 :: is ambiguous
        x^23                   :: 3 :: write {23} or {2} \cdot 3
        x^{}y                  :: 4 :: expected a term
        10^-3                  :: 4 :: in braces
        1e-5                   :: 1 :: write 1 \times 10^{-5} or
        x2                     :: 1 :: write x \cdot 2 or x_{2}
        x^{(n)}                :: 1 :: write x^{n} or x_{n}
        3.14159\ldots          :: 1 :: unknown digits
        0.999\ldots            :: 1 :: unknown digits
        |2|x|-1|               :: 1 :: pair in two ways
        \big|2\big|x\big|-1\big| :: 1 :: pair in two ways
        x(y)                   :: 1 :: or declare a family
        x(2n)                  :: 1 :: or declare a family
        size                   :: 1 :: write \mathit{size} or s \cdot i
        log(x)                 :: 1 :: write \log or
        \varepsilon - \epsilon :: 15 :: would both be epsilon
        R - \mathcal R_j       :: 1 :: R needs an index
        R_j - \mathcal R_j     :: 7 :: would both be R
        \bar R_j               :: 1 :: needs the name Rbar_j or a family Rbar
        x_i                    :: 1 :: is not declared
        R_n                    :: 1 :: needed a term of type index
        \sum_n \hat L_n(f)     :: 8 :: Lhat_n does not vary with n
        \sum_j w_j + R_j       :: 16 :: bracket all that its binder covers
        \forall j: R_j > 0, w_j > 0 :: 23 :: bracket all that its binder covers
        x > 0, R_j > 0 \forall j :: 16 :: may cover the last statement or all
        \inf_k (R_k + 1) a     :: 1 :: or (\inf_k (R_k + 1)) a
        \sup_k R_k \sup_k w_k  :: 1 :: is ambiguous
        \sup_k R_k \cdot (\sup_k w_k) :: 1 :: is ambiguous
        \inf_k R_k \log \sum_k w_k :: 1 :: is ambiguous
        0 < R^*_j, a < 1       :: 10 :: both names may have both bounds
        \sum_{m \le n} u_m     :: 14 :: a range with both ends
        \sum_{k \in K} w_k     :: 13 :: only J stands for all indices
        \sum_{k \in J} w_k = \sum_{k \in \mathcal J} w_k :: 34 :: would both be
        \sum_{i \in \mathbb N} u_i :: 13 :: a range such as
        0 < a, b < 1           :: 6 :: both names may have both bounds
        a \le b \quad c \le x  :: 7 :: write b \cdot c or b, c
        a \le b \quad -c \le x :: 15 :: may start another statement
        a<b \implies b<c \implies c<x :: 5 :: a chain of arrows
        x \approx y            :: 11 :: a decimal number
        x = 5 % + y            :: 7 :: a comment
        a + b \le a \vee b \le 2(a + b) :: 13 :: write \max(a, b) for numbers or \lor for
        a + b \wedge c         :: 7 :: write \min(a, b)
        \log n \vee 1          :: 8 :: how much this covers
        a \vee b \wedge c      :: 10 :: put brackets
        [n/2]                  :: 1 :: for the whole part
        1 + \{x\}              :: 5 :: is ambiguous
        \min(n, 1,500)         :: 1 :: write 1500 or 1, 500
        a \overset{d}{=} b     :: 3 :: no relation like
        u_1 + u_3 + \dots + u_n :: 1 :: these dots are not read
        \mathbb E(Y - a)^2     :: 1 :: is ambiguous
        \mathbb E Y Z          :: 1 :: is ambiguous
        \mathbb E_Y[YZ]        :: 14 :: may hold Z fixed
        \mathbb E[Y \mid Z]    :: 18 :: on no variable
        \prod_{i=1}^n u_i a    :: 1 :: is ambiguous
        \inf_{t > 0} t         :: 7 :: a range is of whole numbers
        H \cup S \cap H        :: 10 :: put brackets
        x = O(x) \text{ as } x \to 0 :: 10 :: expected a limit
        x \pm y                :: 3 :: found \pm
        x \text{ if } y        :: 3 :: found \text{ if }
        \alpah                 :: 1 :: did you mean \alpha?
        \left( x \right.       :: 10 :: expected a bracket
        \frac{a}{b             :: 9 :: never closed
    """),
)
def test_refusals(latex, column, message):
    with pytest.raises(ParseError) as caught:
        read(f"${latex}$")
    assert str(caught.value).startswith(f"f:1:{int(column) + 1}: ")
    assert message in str(caught.value).partition("\n")[0]


def test_a_symbol_that_fits_two_declarations_is_refused():
    with pytest.raises(ParseError, match=r"may be p_1 or p\[...\]"):
        read("$p_1$", "theorem t let p_1 : real let p : int -> real")


def test_a_declared_name_hides_a_constant():
    declared = "theorem t let e, x, P : real let j : index let pi : index -> real"
    assert read(r"$e^x + \pi_j + P(1 + x)$", declared) == read("e^x + pi[j] + P*(1 + x)", declared)


SOURCES = """theorem t
let n, j, jhat, f, g, fhat, j_n : int  let alpha, eta, t, s, c, A, B : real
let R, Rhat_n, Rstar, M, w, p, pi : int -> real  let f_hat : int -> int
"""
FIRST = table(r"""
    \delta_j=\sqrt{\frac{\log\{2M_j/(\alpha w_j)\}}{2n}}. :: delta[j] = sqrt(log(2*M[j]/(alpha*w[j]))/(2*n))
    (w_1,w_2,w_3)=(0.5,0.3,0.2) :: w[1] = 0.5, w[2] = 0.3, w[3] = 0.2
    \delta_2=\sqrt{\log(4/(0.1\cdot0.3))/200}=\sqrt{\log(133.333\ldots)/200}\approx 0.1564 :: delta[2] = sqrt(log(4/(0.1*0.3))/200) = sqrt(log(400/3)/200) ~ 0.1564
    P(|\widehat R_n(f)-R(f)|>t)\leq 2\exp(-2nt^2) :: P(abs(Rhat_n[f] - R[f]) > t) <= 2*exp(-2*n*t^2)
    2\exp(-2n\delta_j^2) =2\exp\left[-\log\left\{\frac{2M_j}{\alpha w_j}\right\}\right] =\frac{\alpha w_j}{M_j}. :: 2*exp(-2*n*delta[j]^2) = 2*exp(-log(2*M[j]/(alpha*w[j]))) = alpha*w[j]/M[j]
    \widehat R_n(\widehat f)+\delta_{\widehat j} \leq \widehat R_n(\widehat f_j)+\delta_j+\eta. :: Rhat_n[fhat] + delta[jhat] <= Rhat_n[f_hat[j]] + delta[j] + eta
    0.30+2(0.1358)=0.5716 :: 0.30 + 2*0.1358 = 0.5716
    R_j^*\leq A j^{-2s} :: Rstar[j] <= A*j^(-2*s)
    \log M_j\leq cj :: log(M[j]) <= c*j
    \delta_j^2=\log\{2M_j/(\alpha w_j)\}/(2n)\leq \{(c+\log 2)j+\log(2/\alpha)\}/(2n) :: delta[j]^2 = log(2*M[j]/(alpha*w[j]))/(2*n) <= ((c + log(2))*j + log(2/alpha))/(2*n)
    j_n=\lceil n^{1/(2s+1)}\rceil :: j_n = ceil(n^(1/(2*s + 1)))
""")
SECOND = table(r"""
    p_j=\sqrt{\frac{\log(2/(\delta\pi_j))}{2n}}. :: p[j] = sqrt(log(2/(delta*pi[j]))/(2*n))
    p_j=B\sqrt{\log(2/(\delta\pi_j))/(2n)} :: p[j] = B*sqrt(log(2/(delta*pi[j]))/(2*n))
    2\exp(-2np_j^2)=\delta\pi_j :: 2*exp(-2*n*p[j]^2) = delta*pi[j]
    R_1\leq R_3+2p_3=0.21+2(0.06)=0.33. :: R[1] <= R[3] + 2*p[3] = 0.21 + 2*0.06 = 0.33
    2p_1=2\sqrt{\frac{\log(80)}{200}}\approx 0.296041. :: 2*p[1] = 2*sqrt(log(80)/200) ~ 0.296041
    p_1=\sqrt{\frac{\log(80)}{200}}\approx0.148021,\qquad p_2=\sqrt{\frac{\log(160)}{200}}\approx0.159298. :: p[1] = sqrt(log(80)/200) ~ 0.148021, p[2] = sqrt(log(160)/200) ~ 0.159298
    R_2=0.30\leq R_1+2p_1\approx0.28+0.296041=0.576041. :: R[2] = 0.30 <= R[1] + 2*p[1] ~ 0.576041 = 0.28 + 0.296041
""")


@pytest.mark.parametrize(
    ("sort", "latex", "plain"),
    [*(("int -> real", *row) for row in FIRST), *(("real", *row) for row in SECOND)],
)
def test_formulas_of_the_two_documents(sort, latex, plain):
    declared = f"{SOURCES} let delta : {sort}"
    assert read(f"$$ {latex} $$", declared) == read(plain, declared)


def steps(body):
    [theorem] = parse(f"{DECLARED}{body}", "f")
    first = DECLARED.count("\n")
    return [(s.line - first, s.text, s.problem.usable) for s in theorem.steps]


def test_each_link_of_an_alignment_is_a_step():
    assert steps(r"""assume one: $a < 1$  assume at_two: $a < 2$
        show \begin{align*}  % the chain
          a &\le b && \text{by one} \label{first} \\
            &< c + \frac{x}{2} \nonumber \\[2pt]
            &\quad - y          by one, at_two \\
            &={} z, && \text{(by at\_two)} \\
          x &= y.
        \end{align*}""") == [
        (3, "a <= b", (0, 1, 2, 3)),
        (4, "b < c + x/2 - y", (0, 1, 2, 3, 4)),
        (6, "c + x/2 - y = z", (0, 1, 2, 4)),
        (7, "x = y", (0, 1, 2, 3, 4)),
    ]


def test_each_row_has_its_own_quantifier():
    rows = r"R_j &> 0 && \forall j \\ w_j &> 0"
    found = steps(rf"show \begin{{align}} {rows} \end{{align}}")
    assert [text for _, text, _ in found] == ["forall j: R[j] > 0", "w[j] > 0"]


@pytest.mark.parametrize(
    ("rows", "message"),
    table(r"""
        a &= b & c &= x                      :: a further column
        a =& b & -c =& x                     :: a further column
        a &\le b && \text{(Hoeffding)}       :: a further column
        & a \le b \\ & -c \le x              :: may continue the row above or start anew
        u_m &\ge 1 \quad \forall m \\ &\ge 0 :: put the quantifier before the whole chain
        a &\le b \\ & c                      :: expected an operator or a relation
        a &\le (b \\ &+ c)                   :: expected an operator or the end
        a &\le b \text{ by nothing}          :: neither a label nor an earlier theorem
        a &\le b \\ &\ge c                   :: mixes
    """),
)
def test_alignments_that_are_refused(rows, message):
    with pytest.raises(ParseError, match=message):
        steps(rf"show \begin{{align}} {rows} \end{{align}}")


def test_an_error_points_into_a_later_line_of_a_formula():
    with pytest.raises(ParseError) as caught:
        read("$a +\r\n\tb + 1/2n$")
    assert str(caught.value).splitlines()[1:] == ["  2 |  b + 1/2n$", "    |      ^^^^"]


def test_the_span_of_a_fraction_is_the_whole_of_it():
    text = r"theorem t let x : real show $1 + \frac{\log x}{x} > 0$"
    [theorem] = parse(text, "f")
    [step] = theorem.steps
    ends = {str(term): theorem.source.extent(*span) for term, span in step.spans.items()}
    spans = {term: text[start[1] : stop[1]] for term, (start, stop) in ends.items()}
    assert (spans["log(x)/x"], spans["log(x)"]) == (r"\frac{\log x}{x}", r"\log x")


def test_a_formula_takes_its_parameters_from_the_symbols():
    formula = exact.formula(r"$\sqrt{\frac{\log\{2M_j/(\alpha w_j)\}}{2n}}$")
    assert str(formula(M_j=1, alpha="0.1", w_j="0.5", n=100).places(4)) == "0.1358"
    assert exact.formula(formula.to_latex().join("$$")).definition.body is formula.definition.body


def test_an_undeclared_name_before_brackets_may_be_a_function():
    with pytest.raises(ParseError, match=r"f\(x \+ 1\) is ambiguous"):
        to_plain(Source.of("$p(1 - p) > f(x + 1)$", "f"), Names(declared=False))


def test_a_value_is_printed_with_its_inputs():
    assert exact.formula("sqrt(x)/2")(x="1/3").to_latex() == r"\frac{\sqrt{\frac{1}{3}}}{2}"


def test_plain_text_does_not_load_the_reader():
    code = "import exact, sys; exact.formula('x + 1'); exact.audit_text('theorem t show 0 < 1 # $')"
    code += "; print('exact.latex' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("plain", "latex"),
    table(r"""
        2*exp(-2*n*alpha^2)              :: 2 \exp(-2 n \alpha^{2})
        x*2*(a + b)                      :: x \cdot 2 \cdot (a + b)
        Rstar[jhat] <= Lhat_n[f]         :: R_{\widehat{j}}^{*} \leq \widehat{L}_{n}(f)
        sum(1 <= i <= n: u[i])*size      :: \left(\sum_{i = 1}^{n} u_{i}\right) \mathit{size}
        P(exists k: X[k] > 1e-9)         :: \Pr(\exists k \colon X_{k} > 1 \times 10^{-9})
        sup(k: R[k] + 1)                 :: \sup_{k} (R_{k} + 1)
    """),
)
def test_printing(plain, latex):
    assert to_latex(read(plain)[0]) == latex


def test_a_name_stays_text():
    expected = r"\mathit{\}\backslash input\{a\_b\}\$\%\#\&\wedge \sim ?}"
    assert to_latex(variable("}\\input{a_b}$%#&^~\n")) == expected


def test_names_that_would_look_alike_are_spelled_out():
    [term] = read("R[j] + R_j + alpha + α", "theorem t let j : index let R : index -> real"
                  " let R_j, alpha, α : real")  # fmt: skip
    assert to_latex(term) == r"R_{j} + \mathit{R\_j} + \mathit{alpha} + \mathit{α}"


def forms(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates.split(";")), *parts)


LEAVES = "x;y;n;alpha;β;size;x_1;y2;e;P;pi;0;2;-3;0.25;1e30;-1.5e-12;R[k];Rstar[jhat];u[i];u[n+1]"
LEAVES += ";Lhat_n[f_hat[k]];G[k, j];rank(k);Q_k;varepsilon;epsilon;l;k_1"
TERMS = st.recursive(
    st.sampled_from(LEAVES.split(";")),
    lambda inner: forms(
        "({})+({});({})-({});({})*({});({})*({});({})/({});({})^({});min({}, {});-({});sqrt({});"
        "log({});log2({});exp({});abs({});ceil({});floor({});sum(k: {});inf(k: {});sup(k: {});"
        "sum(i >= -1: {});sum(1 <= i <= n: {});inf(int i >= n: {});sum(k if {} > 0: {});"
        "E({});Var({});indicator({} > 0);min(k in H: {});count(k: {} > 0);psi({});inf(real t > 0: {});"
        "prod(1 <= i <= n: {});E({} given A);P(A given Y > {});"
        "P(X[k] > {});penalty({}, alpha, weight={});binary_kl({}, {})",
        inner,
        inner,
    ),
    max_leaves=6,
)
STATEMENTS = st.recursive(
    forms(
        "{} <= {};{} != {};{} ~ -0.10;{} ~ 2.50e-7;summable(k: {});has_inf(int i >= 1: {});"
        "k in H;j != k;integrable({});independent(Y, {});{} = O(1) as real t -> 0;finite(H);"
        "measurable(X[k]);sample(X[k], n, {}, {}, R[k]);0 < 1 and true;0 < 1 or false",
        TERMS,
        TERMS,
    ),
    lambda inner: forms(
        "({}) and ({});({}) or ({});({}) implies ({});not ({});forall k: {};exists k: {};"
        "forall int i >= 1: {};exists int 0 <= i <= n: {};P({}) < 1;sum(k if ({}): 1) < 1",
        inner,
        inner,
    ),
    max_leaves=3,
)


@given(TERMS | STATEMENTS)
def test_printing_and_reading_give_the_term_back(plain):
    declared = f"{DECLARED} let k : index let i : int let e, P, Q_k, varepsilon, l, k_1 : real"
    [term] = read(plain, declared)
    assert read(f"${to_latex(term)}$", declared) == [term]


@given(st.fractions())
def test_a_rational_keeps_its_value(value):
    latex = to_latex(number(fmpq(value.numerator, value.denominator)))
    assert exact.formula(f"${latex}$")() == Fraction(value)


@pytest.mark.parametrize("name", QUANTITIES)
def test_each_quantity_is_read_back(name):
    term = parse_term(str(QUANTITIES[name].definition.body))
    assert parse_term(plain_formula(f"${to_latex(term)}$", "f")) is term


PIECES = [*"(){}[]|^_+-/,:=<&'. %\n12xjRPe", "\\\\", "0.5", r"\text{by a}", r"\mathit{}", "\ud800"]
PIECES += r"""\left \right \big \frac \sqrt \log \exp \min \sum_ \inf \Pr \hat \forall \exists \in J
    S \le \approx \ldots \times 10^ \{ \} \lnot \implies \land \operatorname{penalty} \quad \infty
    \mathbb{Z} \top \text{e}""".split()  # noqa: SIM905
EDITS = st.tuples(st.integers(0, 50), st.integers(0, 4), st.sampled_from(["", *PIECES]))


def damaged(text, edits):
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    return text


@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join)
    | st.builds(damaged, st.sampled_from([x for x, _ in READINGS]), st.lists(EDITS, max_size=3)),
    st.sampled_from(["${}$", r"\begin{{align}} {} \end{{align}}"]),
)
def test_any_latex_gives_a_term_or_a_position(latex, form):
    try:
        outcome = read(form.format(latex))[0].sort
    except InputError as error:
        outcome = str(error).partition(":")[0]
    assert outcome in ("int", "real", "index", "statement", "f")


def test_an_odd_root_is_not_taken_to_say_that_its_radicand_is_positive():
    assert float(exact.formula(r"$\sqrt[3]{x}$")(x=-8)) == -2
    text = r"theorem t let x : real assume $\sqrt[3]{x} \le 1$ show x >= 0"
    assert exact.audit_text(text)["t"].verdict == "refuted"
    with pytest.raises(InputError):
        exact.formula("$" + r"\sqrt[3]{" * 30 + "x" + "}" * 30 + "$")
