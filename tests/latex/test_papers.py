"""Drafts of short papers. What each must say is written in the plain language."""

# ruff: noqa: E501

import json
import random
import re

import pytest
from commands import run

import exact
from exact.audit.language import parse
from exact.base.errors import InputError, LimitError

PREAMBLE = r"\newtheorem{theorem}{Theorem}\newtheorem{fact}{Fact}\newtheorem{example}{Example}"


@pytest.fixture
def drafted(tmp_path):
    def make(text, name="p.tex", **options):
        (tmp_path / name).write_text(PREAMBLE * name.endswith(".tex") + text)
        result = exact.draft(tmp_path / name, **options)
        parse(result.text, "draft")
        return result

    return make


def lines(result):
    """The draft's statements, without comments and origins, and with a chain on one line."""
    text = re.sub(r'(?m)^ *#.*\n|   # .*|  +by [\w, ]+(?=   from)| +from "[^"]*"', "", result.text)
    return [line.strip() for line in re.sub(r"\n {6,}", " ", text).splitlines() if line]


def table(text):
    return [[cell.strip() for cell in row.split(" :: ")] for row in text.strip().split("\n\n")]


@pytest.mark.parametrize(
    ("paper", "expected"),
    table(r"""
    \newcommand{\g}[2][a]{#1_{#2}} Then $\g{1} \le \g[b]{2}$. :: given a_1 <= b_2

    \def\sq#1{#1^2} \let\la\lambda Then $\sq x \le \la x$. :: given x^2 <= lambda*x

    \DeclarePairedDelimiter{\ab}{\lvert}{\rvert} Then $\ab*{x} \le \ab[\big]{y}$. :: show abs(x) <= abs(y)

    \DeclareMathOperator{\err}{err} \iffalse Let $x > 5$. \fi Then $\err(x) \le x^2$. % $x > 3$
    :: given err[x] <= x^2 ; not assume x > 5 ; not assume x > 3

    \newcommand{\al}[1]{\begin{align}#1\end{align}} \al{ 2x &\le 3y && \text{(Jensen)} \\ &\overset{(a)}{<} 4z \qedhere }
    :: given 2*x <= 3*y < 4*z

    Let $a, b > 0$ and $k \in \{1, \dots, n\}$. Then $ab \le k$.
    :: assume a > 0 ; assume b > 0 ; assume 1 <= k <= n ; let k, n : int

    Let $X_1, \dots, X_n$ be i.i.d. with values in $[a, b]$ and mean $\mu$. Write $S$ for their sum. Then $\mathbb E S = n\mu$.
    :: random X : int -> real ; assume independent(int 1 <= i <= n: X[i]) ; assume forall int 1 <= i <= n: E(X[i]) = mu
    ; assume forall int 1 <= i <= n: a <= X[i] <= b ; define S = sum(int 1 <= i <= n: X[i]) ; assume n >= 1

    Give each $j \in J$ a positive weight $w_j$. Then \[ \sum_j w_j \ge \max_j w_j. \]
    :: assume forall j in J: w[j] > 0 ; show sum(j in J: w[j]) >= max(j in J: w[j])

    Let $H$ be a finite set, and let $g$ minimize $R(h)$ over $h \in H$. Then $|H| R(g) \le \sum_{h \in H} R(h)$.
    :: assume finite(H) ; assume g in H ; assume forall h in H: R[g] <= R[h] ; show count(H)*R[g] <= sum(h in H: R[h])

    Let $X$ be a random variable and $A$ be the event that $X > 0$ and $X < 1$. Then $\Pr(A^c) \le 1$. On $A$, $X^2 \le X$.
    :: define A = X > 0 and X < 1 ; show P(not A) <= 1 ; assume A ; show X^2 <= X

    Let $X$ be a random variable. Then $X \le t$ with probability at least $1 - \delta$.
    :: given P(X <= t) >= 1 - delta ; not show X <= t

    Then \[ 2u \le \sqrt{n}, \] where $u := \sqrt{n}/2$. :: define u = sqrt(n)/2

    Then \[ 2x \le x^2 \quad \text{for } x \ge 2. \] :: assume x >= 2

    Then $\sum_{i=1}^n \|x_i\| \le 3 \int_0^1 f$. :: opaque norm1 : int -> real ; opaque integral2 : real
    ; given sum(int 1 <= i <= n: norm1[i]) <= integral2

    Let $A, B \in \mathbb R^{d \times d}$. Then $AB = BA$. :: given term1 = term2

    Let $X$ be a random variable, and $Y$ be a random variable. Then $\mathbb E_X[XY] \le \mathbb E[X \mid Y]$. :: given term1 <= term2

    Fix $s > 0$ and put $m = n^s$. Then $\log m = O(n^s)$. :: show log(n^s) = O(n^s) as int n -> infinity

    \begin{fact}\label{f} For $x \in (0,1)$, we have $g(x) \le x$. \end{fact} Let $y \in (0,1)$. Then by \ref{f}, $g(y) \le 1$.
    :: given forall real 0 < x < 1: g[x] <= x ; show g[y] <= 1

    Let $a$, $b$ and $x$ be positive, and let $n \ge 1$ and $m \ge 2$ be integers. Then $abx \le nm$.
    :: assume a > 0 ; assume b > 0 ; assume x > 0 ; let m, n : int

    We have $N \ge 2$ experts and a step size $\eta$. Then $\eta N \ge \eta$. :: assume N >= 2 ; let N : int ; assume eta > 0

    Let $x > 0$. \begin{IEEEeqnarray}{rCl} x &\le& \alert{2x} \intertext{and so} &\le& 3x \end{IEEEeqnarray} :: show x <= 2*x ; show 2*x <= 3*x

    Let $x > 0$. Then \[ x \le 2x \quad \text{so} \quad x^2 \le 4x^2. \] :: show x <= 2*x ; show x^2 <= 4*x^2

    Then \[ x^2 \le x, \qquad x \in (0,1). \] :: assume 0 < x < 1 ; show x^2 <= x

    Let $A_1, \dots, A_n \sim \mathrm{Bernoulli}(p)$ be independent. Then $\mathbb E \sum_{i=1}^n A_i = np$.
    :: assume forall int 1 <= i <= n: A[i] = 0 or A[i] = 1 ; assume forall int 1 <= i <= n: E(A[i]) = p
    ; assume independent(int 1 <= i <= n: A[i])

    Let $Z_{ij} \in [0,1]$. For each $j$, $Z_{1j}, \dots, Z_{nj}$ are independent. Then $\Pr(\sum_{i=1}^n Z_{ij} > n) = 0$.
    :: assume forall j: independent(int 1 <= i <= n: Z[i, j])

    Fix $c > 0$. We start from $x_0 = 1$ and update \[ x_{t+1} = c x_t. \] Then $x_t \ge 0$ for all $t \ge 0$.
    :: assume forall int t >= 0: x[t + 1] = c*x[t]

    Let $X_1, \dots, X_n$ be independent. Then $\mathbb E[X_i] \le \sum_{j=1}^n \mathbb E|X_j|$ if $\mathbb E|X_1| < \infty$.
    :: assume integrable(abs(X[1]))

    \begin{theorem} Suppose the following: \begin{itemize} \item $x^2 \le 2x$. \item $x^3 > 1$. \end{itemize} Then $x^4 \le 16$. \end{theorem}
    :: assume x^2 <= 2*x ; assume x^3 > 1 ; show x^4 <= 16

    \begin{theorem}\label{a} Let $x > 2$. Then $x < x^2$. \end{theorem} \begin{theorem} Let $x < 0$. Then $x < x^4$. \end{theorem}
    \begin{proof}[Proof of Theorem \ref{a}] So $2x < x^2$. \end{proof} :: theorem theorem_1 "Theorem 1" ; not theorem theorem_2_line_1 "Theorem 2"

    \begin{theorem} Suppose that $a_j \le 2b_j$. Then $3a_j \le 6b_j$. \end{theorem} :: assume a[j] <= 2*b[j]

    Let $X_1, \dots, X_n$ be i.i.d. in $[0,1]$ with finite mean $m$, and $S$ be their average. Then $\Pr(S > m + 1) \le 1/2$.
    :: random S : real ; assume sample(S, n, 0, 1, m)

    Let $m \ge 1$, with $d$ an integer between $1$ and $m$. Then $d^2 \le dm$. :: assume 1 <= d <= m ; let d : int

    Let $e_1 \in (0,1)$ be the overall budget. If all is well, take $c = 1/2$. Then $ce_1 \le e_1$. :: define c = 1/2

    Let $b > 0$. The event $A$ has probability at most $a := b/2$. Then $\Pr(A) \le b$. :: define a = b/2 ; given P(A = 1) <= a

    Suppose $x \ge 1$ or $y \ge 1$. Then $xy \ge x$. :: assume x >= 1 or y >= 1

    Let $n \ge 2$, and suppose $x_i \ge 1$ for some $i \le n$. Then $\sum_{i=1}^n x_i \ge n$. :: assume x[i] >= 1

    Let $x$ be real. Then $x^2 \ge 1$ only if $x \ge 1$. :: show x^2 >= 1 implies x >= 1

    Let $x > 0$ (for instance $x = 2$). Then $x^2 \ge x$. :: let x : real

    Let $x \ge 1$. \begin{theorem} For every real $x$, $x^2 \ge x$. \end{theorem} :: not assume x >= 1

    Then $|u - v|(s) \le G^{-1} b + m(F^c)$. :: given term1 <= term2 + m[term3]

    \begin{theorem} Let $X$ be a random variable in $[0,1]$. With probability at least $1/2$, $-1 \le X \le 2X$ and $X^2 \le X$. \end{theorem}
    :: show P(-1 <= X <= 2*X and X^2 <= X) >= 1/2

    Let $H$ be a finite set. The algorithm returns $g \in H$. Then $\Pr(\hat L(g) > 1) \le 1$. :: random g : index

    \begin{proof} Define $c_j = 2^{-j} c_0$. Then $c_{j+1} \le c_j$. \end{proof} :: assume forall int j >= 0: c[j] = 2^(-j)*c[0]

    \noindent\textbf{Lemma 7.} Let $x > 1$. Then $x < x^2$. :: theorem lemma_7 "Lemma 7"

    \numberwithin{theorem}{section} \section{a} \appendix \section{b} \begin{theorem} $1 < 2$. \end{theorem} :: theorem theorem_a_1 "Theorem A.1"

    Let $t > 0$ and $n \ge 1$. Then $e^{-t^2/2n} \le \sqrt{\log t/n} + \log{\frac12}$. :: show exp(-t^2/(2*n)) <= sqrt(log(t)/n) + log(1/2)

    Let $X$ be a random variable with variance $v > 0$ and expected value $m$. Then $\mathbb E[X^2] = v + m^2$.
    :: assume v > 0 ; assume Var(X) = v ; assume E(X) = m

    Let $X_1, \dots, X_n$ be i.i.d., each having mean $p$. Their sum is denoted by $S$. Then $\mathbb E S = np$.
    :: define S = sum(int 1 <= i <= n: X[i]) ; assume forall int 1 <= i <= n: E(X[i]) = p

    Let $X$ be a random variable with standard deviation $s$. Then $X \le t$ except with probability $d$.
    :: assume Var(X) = s^2 ; given P(X <= t) >= 1 - d

    Let $\hat m$ be an average of $n$ independent variables in $[0,1]$ with mean $m$. Then $\Pr(\hat m > m + 1) \le 1/2$.
    :: assume sample(mhat, n, 0, 1, m)

    \begin{proof} Let $c > 0$ and put $u = 2c$. \end{proof} \begin{proof} So $u \ge c$. \end{proof} :: define u = 2*c ; assume c > 0

    \begin{proof} Let $c > 0$ and put $u = 2c$. \end{proof} \begin{theorem} $u \ge c$. \end{theorem} :: not define u = 2*c ; not assume c > 0

    \begin{example} Take $M = 50$. Then $\log M \le 4$. Now $M = 500$ gives $\log M \le 7$. \end{example} :: define M = 500 ; not show M = 500

    \begin{theorem} Let $K = a + b \ge 2$. Then $\log K > 0$. \end{theorem} :: define K = a + b ; assume a + b >= 2

    \begin{theorem} Suppose that $a_k \le 1/k$ whenever $k \ge 1$. Then $\sum_{k=1}^n a_k \le n$. \end{theorem} :: assume forall int k >= 1: a[k] <= 1/k

    \begin{theorem} Let $n = km$ for integers $k \ge 1$ and $m \ge 1$. Then $n \ge k$. \end{theorem} :: define n = k*m ; let k, m : int

    Let $X$ be a random variable whose third moment is $c$. Then $\mathbb E[X^3] = c$. :: not show E(X^3) = c

    \begin{proof} Let $k \ge 1$ (the number of blocks) and $m \ge 2$ be integers. Then $km \ge 2$. \end{proof} :: let m, k : int

    \begin{proof} Let $y > 0$. Then $x^{-1} y \ge 0$. \end{proof} :: assume x > 0

    The method has an integer $m \ge 1$ with $mK \le T$. Then \[ K \le T/m. \] :: assume m*K <= T

    \begin{example} Put $j = \lceil n/2 \rceil$. For $n \ge 1$, $j \le 2n$. \end{example} :: show j <= 2*n

    \begin{theorem}\label{a} For $x > 1$, $\log x \le x^2$. \end{theorem} Let $y > 1$. By \ref{a}, \[ \log y \le 2y^2. \]
    :: show log(x) <= x^2 ; show log(y) <= 2*y^2

    Take i.i.d. $Y_1, \dots, Y_n$ whose mean $m$ is sought. We only assume that their variance $v$ is finite. \begin{theorem} $\mathbb E[Y_1^2] = v + m^2$. \end{theorem}
    :: assume forall int 1 <= i <= n: E(Y[i]) = m ; assume forall int 1 <= i <= n: Var(Y[i]) = v

    Let $d \in \,]0, 1[$ and $c \in [0, 1[$. Then $cd < 1$. :: assume 0 < d < 1 ; assume 0 <= c < 1

    Let $X_1, \dots, X_n$ be i.i.d. in $[0,1]$ with mean $m$, and $S = n^{-1} \sum_{i=1}^n X_i$. Then $\Pr(S > m + 1) \le 1/2$. :: assume sample(S, n, 0, 1, m)

    Let $X_1, X_2, \dots$ be i.i.d. in $[0,1]$ with mean $m$, and $S_t = \frac1t \sum_{i=1}^t X_i$. Then $\sum_{t=1}^T \Pr(S_t > m + 1) \le T$.
    :: assume forall int t >= 1: sample(S[t], t, 0, 1, m)

    We are given a finite class $A$. Put $K = |A|$. Then $K \ge 0$. :: define K = count(A) ; assume finite(A)

    Let $X$ be a random variable. Set $Y = 1$ if $X > 0$ and $Y = 0$ otherwise. Then $XY \ge 0$. :: assume X > 0 implies Y = 1

    Write $Y = 1$ if the coin shows heads, and 0 otherwise. Then \[ Y^2 = Y. \] :: assume Y = 1 or Y = 0

    Let's take $x > 0$. Say we're near the origin, where $x^3 \le x$. Then $x^4 \le x^2$. :: assume x^3 <= x

    \begin{proof} The step is small, i.e. $x^2 \le 3x$. \end{proof} :: not assume x^2 <= 3*x

    \begin{proof} Take $x$ with $2x = y$, that is, $x = y/3$. Then $x \le y$. \end{proof} :: not assume x = y/3

    \begin{proof} Let $y > 0$ and $K = 2y$. If we pick $c = 1$ and $K \le c$, then $y \le c$. \end{proof} :: define K = 2*y

    Take $M = 100$. Then $\log M \le 5$. Going up to $M = 10^4$ only gives \[ \log M \le 10. \] :: define M = 10^4

    Let $X_1, \dots, X_n$ be independent, and put $X = \sum_{i=1}^n X_i$. Then $\Pr(X > 0) \le 1$. :: define X = sum(int 1 <= i <= n: X_of[i])

    Let $x > 0$. Put $y \mathrel{\mathop:}= \abs{x}$. Then \[ y \le \sqrt{2}\;\frac{x}{1} \enspace . \qed \] :: define y = abs(x) ; show y <= sqrt(2)*(x/1)

    \providecommand{\abs}[1]{2#1} Let $x > 0$. Then $x \le \abs{x}$. :: show x <= 2*x

    Let $x > 0$. \begin{alignat}{2} x &\le 2x &\qquad& \text{as $x > 0$} \\ &\le 3x && (\star) \end{alignat} :: show x <= 2*x <= 3*x

    Let $x > 0$. Then \[ x \le 2x \le \spadesuit \le 3x \le 4x. \] :: show x <= 2*x ; show 3*x <= 4*x
    ; unread "the rest of this display was not read, and may restrict it"

    Take $n = 10\,000$ and $m = 20,000$. Then $n \le m$. :: define n = 10000 ; define m = 20000

    Let $r = \sqrt{1/n}$. \begin{example} For $n = 50$ it turns out that \[ r \approx 0.14, \] so $2r < 1$. \end{example}
    :: show r ~ 0.14 ; not assume r ~ 0.14

    Let $r = \sqrt{1/n}$. \begin{example} For $n = 100$ the table has $r = 0.2$. \end{example}
    :: show r = 0.2 ; not define r = 0.2

    \begin{theorem} If $a_j \le r$ for all $j$, then $\sum_{j=1}^3 a_j \le 3r$. \end{theorem} :: assume forall int j: a[j] <= r

    \begin{theorem} If $a_j \le r$ for every $j \ge 1$, then $a_1 \le r$. \end{theorem} :: assume forall int j >= 1: a[j] <= r

    \begin{theorem} For all $j \ge 1$, if $a_j \le r$, then $a_j \le 2|r|$. \end{theorem} :: assume a[j] <= r

    \section{Problem 1} Suppose that $x > 3$. \paragraph{(a)} Then \[ x^2 > 9. \] :: assume x > 3 ; show x^2 > 9

    Let $x > 0$. Assume for simplicity that $x \le 1$ and also that $x \ne 1$. Then $x^3 < x$. :: assume x <= 1 ; assume x != 1

    Consider finite classes $F_1, F_2, \ldots$, all nonempty. Then $\sum_{f \in F_1} 1 \ge 1$.
    :: assume forall int i >= 1: exists k: k in F[i]

    Let $\hat p$, the average of $n$ independent losses in $[0,1]$ with mean $p$, be known. Then $\Pr(\hat p > p + 1) = 0$.
    :: assume sample(phat, n, 0, 1, p)

    Let $a_1 \le a_2 \le \dots \le a_n$. Then $a_1 \le a_n$. :: assume forall int 1 <= i < n: a[i] <= a[i + 1] ; show a[1] <= a[n]

    Let $\mathcal F_1 \subseteq \mathcal F_2 \subseteq \cdots$ be finite classes. Then $|\mathcal F_1| \le |\mathcal F_2|$.
    :: assume forall int i >= 1: forall l in Fcal[i]: l in Fcal[i + 1] ; assume forall int i >= 1: finite(Fcal[i])

    Let $F_1, F_2, \dots$ be finite sets. Then $|F_1| \ge 0$. :: show count(F[1]) >= 0

    Then $g(a, b)(s) \le 1$. :: given term1 <= 1

    Then $q^\pi \le f(m^{\otimes n})$. :: given term1 <= f[term2] ; not given q^pi <= f[m^term1]

    Let $U_1, \dots, U_m$ be independent, with $0 \le U_i \le 1$ and $\mathbb E U_i = c$ for $i = 1, \dots, m$. Then $\Pr(\sum_{i=1}^m U_i > 2mc) \le 1/2$.
    :: assume forall int 1 <= i <= m: E(U[i]) = c

    Let $a > 0$. Suppose $a \le c$, where $c \le 1$. Then \[ a \le 1. \] :: assume a <= c ; assume c <= 1

    Let $a > 0$ and $c \ge a$. Suppose $c \le 1$. Then \[ a \le 1. \] :: assume c >= a ; assume c <= 1

    Let $p_1, \dots, p_N \ge 0$ sum to one. Then \[ p_1 \le 1. \] :: assume sum(int 1 <= i <= N: p[i]) = 1

    Let $x > 0$ solve the equation above. Then \[ x \le 1. \] :: unread "Let $x > 0$ solve the equation above."

    Suppose that $x > 0$ never exceeds one. Then \[ x \le 1. \] :: unread "Suppose that $x > 0$ never exceeds one."

    Let $X$ be a random variable, and $B := \{X > 1\}$. Outside $B$, \[ 2X \le 2. \] :: assume not B

    Let $Z \ge 0$ be a random variable. Then $\mathbb E[Z \, \mathbf 1_{\{Z > 1\}}] \ge 0$. :: show E(Z*indicator(Z > 1)) >= 0

    \section{Note: a rule} Let $x > 3$. \section{Use} Then \[ x^2 > 9. \] :: assume x > 3

    Let $n, c > 0$. To get $1/n \le c$, it is enough that $n \ge 1/c$. Indeed \[ nc \ge 1. \]
    :: assume n >= 1/c ; unread "the sentence has the word 'to', which was not read"

    Let $x > 0$. On $[0, 1]$, \[ x^2 \le x. \] :: unread "On $[0, 1]$, $x^2 \le x.$"

    Let $Y$ be a random variable with values in $[0, 1]$, and $Y_1, \dots, Y_n$ be independent copies of $Y$. Then $\Pr(Y_1 + \dots + Y_n > n) = 0$.
    :: assume forall int 1 <= i <= n: 0 <= Y[i] <= 1

    Let $X \in [0, 1]$ be random. Let $Z_1, \dots, Z_n$ be independent copies of $X$. Then $\Pr(Z_1 + \dots + Z_n > n) = 0$.
    :: unread "Let $Z_1, \dots, Z_n$ be independent copies of $X$."

    Let $X_1, \dots, X_n$ be random variables such that $|X_i| \le B$. Then $\Pr(X_1 + \dots + X_n > nB) = 0$.
    :: assume forall int 1 <= i <= n: abs(X[i]) <= B

    Suppose $X_1, \dots, X_n$ are independent and $X_i \in [a_i, b_i]$. Then $\Pr(X_1 > b_1) = 0$.
    :: assume forall int 1 <= i <= n: a[i] <= X[i] <= b[i]

    Here $x$ lies strictly between $0$ and $1$. Let $p$ and $q$ be probabilities. Then $pqx < 1$. :: assume 0 < x < 1 ; assume 0 <= q <= 1

    Write $\mathcal F = \{f_1, \dots, f_M\}$. Then \[ \sum_{f \in \mathcal F} 2 \le 2M. \] :: assume count(Fcal) = M

    Let $A_1, \dots, A_k$ be events. Then \[ \Pr(A_1 \cup \dots \cup A_k) \le \sum_{i=1}^k \Pr(A_i). \]
    :: show P(exists int 1 <= j <= k: A[j] = 1) <= sum(int 1 <= i <= k: P(A[i] = 1))

    Consider random variables $X_1, \dots, X_n$, each bounded in $[0, 1]$. Then $\Pr(X_1 > 1) = 0$. :: assume forall int 1 <= i <= n: 0 <= X[i] <= 1

    Let $X_i$, $i = 1, \dots, n$, be independent random variables satisfying $0 \le X_i \le 1$. Then $\Pr(\sum_{i=1}^n X_i > n) = 0$.
    :: assume forall int 1 <= i <= n: 0 <= X[i] <= 1

    Let $X_1, \dots, X_n$ be independent, and bounded by $c > 0$ in absolute value. Then $\Pr(X_1 > c) = 0$.
    :: assume forall int 1 <= i <= n: abs(X[i]) <= c

    Let $X$ be a random variable, surely at most $1$. Then $\mathbb E X \le 1$. :: unread "Let $X$ be a random variable, surely at most $1$."

    Let $\mathcal H$ be a class of $N$ hypotheses. Then \[ \sum_{h \in \mathcal H} 2 = 2N. \] :: assume count(Hcal) = N

    Let $S$ be a sample of size $n \ge 1$. Then \[ 2n \ge S. \] :: not assume count(S) = n ; not assume abs(S) = n

    Whenever $x$ is negative, \[ x^3 < 0. \] :: assume x < 0 ; show x^3 < 0

    For $x$ in $[0, 1]$, \[ x^2 \le x. \] :: assume 0 <= x <= 1

    Let $w_1, w_2, \dots$ be positive and sum to one. Then \[ w_1 \le 1. \] :: assume sum(int i >= 1: w[i]) = 1

    Let $\mathcal F = \{g(x) : x > 0\}$. Then \[ |\mathcal F| \ge 1. \] :: not assume finite(Fcal)

    \begin{theorem} Let $0 < x < 1$. With probability at least $1/2$, \[ x^3 \le x^2 \le x. \] \end{theorem} :: show x^3 <= x^2 <= x

    Take $n = 100,200,500$. Then $n \le 500$. :: not define n = 100200500 ; not define n = 100

    Let $x > 0$. Then \[ {x \over 2} \le {5 \choose 2} x. \] :: show x/2 <= choose(5, 2)*x

    \NewDocumentCommand{\f}{o m}{\IfNoValueTF{#1}{#2}{#1#2}} Let $x > 0$. Then $\f{x} \le \f[2]{x}$. :: show x <= 2*x

    \DeclarePairedDelimiterX{\gap}[2]{\lvert}{\rvert}{#1 - #2} Let $x, y > 0$. Then $\gap{x}{y} \le x + y$. :: show abs(x - y) <= x + y

    Let $X$ be a random variable with $EX = 0$. Then $E X^2 \ge 0$. :: assume E(X) = 0 ; show E(X^2) >= 0

    Let $x > 0$. Then $\tanh x \le \cosh(x)$. :: show (exp(x) - exp(-x))/(exp(x) + exp(-x)) <= (exp(x) + exp(-x))/2

    In what follows $Z$ denotes a random variable with $\mathbb E[Z] = 0$. Then $\mathbb E[2Z] = 0$. :: assume E(Z) = 0

    Let $X_1, \dots, X_n$ be independent with $\Pr(X_i = 1) = \Pr(X_i = -1) = \frac12$, and let $c_1, \dots, c_n$ be real numbers. Then $\mathbb E \sum_{i=1}^n c_i X_i = 0$.
    :: assume forall int 1 <= i <= n: X[i] = 1 or X[i] = -1 ; assume forall int 1 <= i <= n: E(X[i]) = 0 ; let c : int -> real

    We model $A_1, \dots, A_n$ as i.i.d. $\mathrm{Bernoulli}(p)$ and $B_1, \dots, B_n$ as i.i.d. $\mathrm{Bernoulli}(q)$. Then $\mathbb E[A_1 + B_1] = p + q$.
    :: assume forall int 1 <= i <= n: E(B[i]) = q ; not assume forall int 1 <= i <= n: E(A[i]) = q

    Take an index $\hat k \ge 1$ for which $\hat r_{\hat k} \le \hat r_k$ for all $k \ge 1$. Then $\Pr(\hat r_{\hat k} > \hat r_1) = 0$.
    :: assume forall int k >= 1: rhat[khat] <= rhat[k] ; random khat : int

    Let $y > 0$. The best value is $x = 2y$, for which \[ x^2 = 3y^2. \] :: show x^2 = 3*y^2

    When $T$ is unknown, choose $m$ such that $2^m \le T$. Then \[ 2^{m+1} \le 2T. \] :: assume 2^m <= T

    A visitor buys ($A = 1$) or leaves ($A = 0$). Then \[ A^2 \le 0. \] :: not define A = 0 ; not define A = 1
    """),
)
def test_readings(drafted, paper, expected):
    found = lines(drafted(paper))
    for line in re.split(r"\s+; ", expected):
        assert (line.removeprefix("not ") in found) != line.startswith("not "), found


@pytest.mark.parametrize(
    "paper",
    [
        r"We chose $x > 0$ so that \[ x^2 + 2x + 1 \le 3x^2 + x + 7 \le 9x^3 + 2x + 5. \]",
        r"Let $x > 0$, so that $x^2 \le 3x$.",
        r"Let $x > 0$; the bound becomes $x^2 \le 3x$.",
        r"Let $x > 0$. Combining this with $x^2 \le 3x$ ends the proof.",
        r"Let $x > 0$. We end, where we used $x^2 \le 3x$.",
        r"Taking $x = 5$, \[ x^2 \le 3x. \]",
        r"If $x > 0$, $x^2 \le 3x$.",
        r"For $x > 0$, $x^2 \le 3x$.",
        r"Fix $x > 0$ and consider the left side: \[ x^2 \le 3x. \]",
        r"We have $x \le 1$ if $x < 1$, and $x^2 \le 3x$ if $x > 2$.",
        r"Suppose that $x > 0$, and note that $x^2 \le 3x$.",
    ],
)
def test_a_claim_is_never_assumed(drafted, paper):
    found = lines(drafted(rf"\begin{{proof}} {paper} \end{{proof}}"))
    assert [line.split()[0] for line in found if "x^2" in line] == ["show"]


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $f : [0,1] \to [0,1]$ be convex. Then $2f(1/2) \le f(0) + f(1)$.",
        r"Let $X$ be a symmetric random variable in $[-1,1]$. Then $\mathbb E X = 0$.",
        r"Let $X \sim \mathcal N(0, 1)$. Then $\mathbb E[X^2] = 1$.",
        r"Let $x > 0$ with $x \ll 1$. Then $x^2 \le x$.",
        r"For sufficiently large $n \ge 1$, we have $10n \le n^2$.",
        r"Let $x > 0$. Suppose that it is small. Then $x^2 \le x$.",
        r"Let $N \ge 0$ be the number of mistakes. Then $N^2 \le N$.",
        r"Let $x > 0$ be the loss of the best arm. Then $x^2 \le x$.",
        r"Pick $x \in (0, 9)$ that is best. Then $x^2 \le x$.",
        r"Let $\hat x \in [0, 2]$. Then $\hat x^2 \le \hat x$.",
        r"Take $n = 100$. With 400 samples we get $1/\sqrt n = 0.05$.",
        r"Let $X$ be the indicator of a win. Then $\mathbb E[X^2] \le 1/2$.",
        r"Let $y$ be the root. Then $y^2 = 2$.",
        r"Let $x > 0$. We want to know whether \[ x^2 \le x. \]",
        r"Let $x > 0$. Then $x\|x\| \le \|x\|$.",
        r"Let $x > 0$. If $x < 1$, we are in the first case. Hence $x^2 \le x$.",
    ],
)
def test_a_step_is_not_accused_where_a_hypothesis_was_not_read(drafted, paper):
    result = drafted(rf"\begin{{proof}} {paper} \end{{proof}}")
    assert (result.steps, result.doubted) == (1, 1)
    assert any(line.startswith(("unread", "opaque")) for line in lines(result))


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $x > 0$ be a good guess, meaning that $x^3 \le 2x$. Then $x^2 \le x$.",
        r"Let $x > 0$. The dependence on $x$ is poor. Then $x^2 \le x$.",
        r"Let $X$ be the indicator of a win, with mean $p$. Then $\mathbb E[X^2] = p^2$.",
        r"For each $k$, let $Z_{k1}, \dots, Z_{kn}$ be i.i.d. in $[0,1]$ with mean $r_k$."
        r" Put $S_k = \frac1n \sum_{i=1}^n Z_{ki}$. Then $\Pr(\exists k : S_k > r_k) \le 1/2$.",
    ],
)
def test_words_that_a_formula_explains_leave_a_step_open_to_refutation(drafted, paper):
    result = drafted(rf"\begin{{proof}} {paper} \end{{proof}}")
    assert (result.steps, result.doubted) == (1, 0), result.text


def test_a_hypothesis_ends_with_its_theorem(drafted):
    theorem = r"\begin{theorem} Suppose that $x \ge 1$. Then $x \le x^2$. \end{theorem}"
    result = drafted(
        rf"Let $x > 0$. {theorem} \begin{{proof}} So $1 \le 2x$. \end{{proof}} Thus $x \le x^3$."
    )
    first, second = parse(result.text, "draft")
    assert [x.text for x in first.assumptions] == ["x > 0", "x >= 1"]
    assert [step.text for step in first.steps] == ["1 <= 2*x", "x <= x^2"]
    assert [x.text for x in second.assumptions] == ["x > 0"]


@pytest.mark.parametrize(
    ("paper", "first", "second"),
    table(r"""
    \begin{proof} Let $c > 0$. Case 1: $c \ge 1$. Then $c \le c^2$. Case 2: $c < 1$. Then $c^3 \le c$. \end{proof}
    :: c > 0, c >= 1 :: c > 0, c < 1

    \section{a} Let $X$ be a random variable in $[0,1]$. Then $X^2 \le X$. \section{b} Let $X$ be a positive random variable. Then $X^3 \le X$.
    :: 0 <= X, X <= 1 :: X > 0

    \begin{proof} Let $y > 0$. Suppose that $2x = y$. Then $x \le 2x$. Now take $x = 3$. Then $x \le xy$. \end{proof} :: y > 0, 2*x = y :: y > 0

    Let $x > 0$. We have $x^2 \ge x$ for $x \ge 1$, and $x^3 \le x$ for $x \le 1$. :: x > 0, x >= 1 :: x > 0, x <= 1

    \begin{theorem} Let $x > 0$. If $x \ge 1$, then $x^2 \ge x$. In general, $x^3 \ge x$. \end{theorem} :: x > 0, x >= 1 :: x > 0

    Let $x > 0$. Then $x \le 2x$, and if $x < 1$ then $x^2 \le x$. :: x > 0 :: x > 0, x < 1
    """),
)
def test_a_hypothesis_does_not_reach_the_steps_of_another_case(drafted, paper, first, second):
    blocks = parse(drafted(paper).text, "draft")
    assert [", ".join(x.text for x in block.assumptions) for block in blocks] == [first, second]


def test_the_outermost_headings_of_markdown_end_a_supposition(drafted):
    text = "### One\n\nLet $x > 0$.\n\n### Two\n\nSuppose $x^2 > 1$.\n\n### Three\n\nSo $x^3 > 1$."
    assert "assume x^2 > 1" not in lines(drafted(text, "p.md"))


def closing_line(drafted, before, statement):
    text = drafted(f"{before}\n\\begin{{theorem}} {statement} \\end{{theorem}}").text
    return str(exact.audit_text(text)).splitlines()[-1]


@pytest.mark.parametrize(
    ("before", "statement"),
    table(r"""
    Let $x > 0$. Earlier work assumed $x \ge 1$. :: $x^2 \ge x$.

    Smith and Jones simplify and assume $x \ge 1$. :: $x^2 \ge x$.

    Let $x > 0$. We do not assume $x \ge 1$. :: $x^2 \ge x$.

    Let $x > 0$. The interesting case is $x \ge 1$. :: $x^2 \ge x$.

    Let $x > 0$. In applications $x$ is an integer. :: $x^2 \ge x$.

    Let $x > 0$. Suppose for the moment that $x \ge 1$. :: $x^2 \ge x$.

    Let $x$ be an integer. :: Let $x > 0$. Then $x^2 \ge x$.

    Let $x$ be an integer. :: For every $x > 0$, $x^2 \ge x$.

    Suppose that $x^3 \ge 1$. :: Let $x > 0$. Then $x^2 \ge x$.

    \begin{theorem} $\sum_{i=1}^n 0 = 0$. \end{theorem} :: Let $n > 0$. Then $n^2 \ge n$.

    \begin{theorem} $\sum_{i=1}^n 0 = 0$. \end{theorem} :: $n^2 \ge n$.

    Fix $a_1, \dots, a_n$. :: Let $n > 0$. Then $n^2 \ge n$.
    """),
)
def test_only_a_standing_assumption_reaches_a_theorem(drafted, before, statement):
    text = drafted(f"{before}\n\\begin{{theorem}} {statement} \\end{{theorem}}").text
    block = text.rpartition("\ntheorem ")[2]
    assert re.search(r"let [xn] : real\n", block)
    assert set(re.findall(r"assume ([^\n$]*)\n", block)) <= {"x > 0", "n > 0"}


def test_a_proof_lends_no_type_to_its_theorem(drafted):
    theorem = r"\begin{theorem} Let $x > 0$. Then $x^2 \ge x$. \end{theorem}"
    found = lines(drafted(theorem + r"\begin{proof} So $\sum_{i=1}^x 1 = x$. \end{proof}"))
    assert found[-3:] == ["let x : real", "assume x > 0", "show x^2 >= x"]


@pytest.mark.parametrize(
    ("before", "statement", "line"),
    table(r"""
    We now assume that $x \ge 1$. :: $x^2 \ge x$. :: none

    As in the previous section, fix a prior weight $x \ge 1$. :: $x^2 \ge x$. :: none

    Throughout, $x \ge 1$. :: $x^2 \ge x$. :: none

    The game has $x \ge 1$ as its stake. :: $x^2 \ge x$. :: 1

    Let $n$ be an integer. :: For $n > 0$, $n \ge 1$. :: 1

    \begin{theorem} Let $c := 2$. Then $c > 1$. \end{theorem} :: $c^2 > c$. :: 1

    Nothing. :: $x + 1/x \ge 2$. :: 2
    """),
)
def test_a_pass_names_the_guess_that_it_rests_on(drafted, before, statement, line):
    basis = f"; it rests on what was guessed from p.tex:{line}" * (line != "none")
    last = closing_line(drafted, before, statement)
    assert last.endswith(f" passes as it is stated here; 1 proved{basis}")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.txt", "Risks follow.\nModel\tRisk\nsmall\t0.25\n"),
        ("p.md", "| Model | Risk |\n| --- | --- |\n| small | 0.25 |\n\n1.\tNo table."),
        (
            "p.tex",
            "\\begin{tabular}{lp{2cm}}\nModel & Risk \\\\ \\hline\nsmall & 0.25\n\\end{tabular}",
        ),
    ],
)
def test_the_numbers_of_a_table_are_listed(drafted, name, text):
    notes = re.findall(r"# (.*in a table.*)", drafted(text, name).text)
    assert notes == [f"{name}:3: not checked (numbers in a table): small | 0.25"]


def test_a_theorem_follows_from_the_step_that_cannot_be_checked(drafted):
    text = r"""Let $t > 0$, and write $R$ for the regret.
    \begin{theorem} We have $R \le 3t$. \end{theorem} \begin{proof} Clearly
    \[ R \le 2t \le 3t. \] \end{proof}"""
    last = str(exact.audit_text(drafted(text).text)).splitlines()[-1]
    given = "it rests on what is given at p.tex:3"
    assert last == f"Theorem 1 follows from 1 given step; 2 proved; {given}"


NOTES = r"""# Notes

**Lemma 1.** Let $x \in (0,1)$. Then $x^3 \le x$.

*Proof.* <!-- $x > 7$ --> We have

$$
\begin{aligned}
x^3 &\le x^2 \\
    &\le x/2.
\end{aligned}
$$

That is all. ∎
"""


def test_an_error_is_reported_at_the_line_of_its_relation(drafted):
    audit = exact.audit_text(drafted(NOTES, "notes.md").text).to_json()
    steps = [step for theorem in audit["theorems"] for step in theorem["steps"]]
    assert [(x["source"]["file"], int(x["source"]["line"]), x["verdict"]) for x in steps] == [
        ("notes.md", 9, "proved"),
        ("notes.md", 10, "refuted"),
        ("notes.md", 3, "proved"),
    ]


def test_the_command_lists_each_formula(tmp_path):
    (tmp_path / "p.tex").write_text(
        "Let $x > 0$.\nThen \\[ \\|x\\| \\ge 0 \\]\nand so $$ x \\lesssim 1. $$"
    )
    done = run("draft", tmp_path / "p.tex", "--json")
    rows = [tuple(row.values()) for row in json.loads(done.stdout)["formulas"]]
    assert (done.exit_code, rows) == (0, [
        ("p.tex", 1, False, True, False, None),
        ("p.tex", 2, True, True, True, None),
        ("p.tex", 3, True, False, False, r"the language has no relation like \lesssim"),
    ])  # fmt: skip
    assert r"p.tex:3: not read (the language has" in run("draft", tmp_path / "p.tex").stdout


def test_only_one_theorem(drafted):
    text = "".join(rf"\begin{{theorem}}\label{{t{k}}} $1 < {k}$. \end{{theorem}}" for k in (5, 6))
    assert lines(drafted(text, only="t6")) == ['theorem theorem_2 "Theorem 2"', "show 1 < 6"]
    assert lines(drafted(text, only="Theorem 1"))[1:] == ["show 1 < 5"]
    with pytest.raises(InputError, match="no theorem or step has the label"):
        drafted(text, only="t7")


def test_files_are_included_only_from_below_the_folder(tmp_path):
    (tmp_path / "paper/parts").mkdir(parents=True)
    (tmp_path / "private.tex").write_text("Then $1 < 77$.")
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "private.tex")
    (tmp_path / "paper/own.sty").write_text(r"\newcommand{\two}{2}")
    (tmp_path / "paper/parts/a.tex").write_text("\nThen $1 < \\two$.")
    (tmp_path / "paper/p.tex").write_text(
        r"\usepackage{own}\input{parts/a}\input{../private}\input{link}"
    )
    closed, opened = (
        run("draft", tmp_path / "paper/p.tex", *x) for x in ([], ["--folder", tmp_path])
    )
    assert 'show 1 < 2   from "parts/a.tex:2"' in closed.stdout
    assert ("77" in closed.stdout, "77" in opened.stdout) == (False, True)
    assert "../private is outside the paper's folder" in closed.stderr


@pytest.mark.parametrize("text", [r"\def\a{\a}\a", r"\def\a#1{\a{#1#1}}\a x", r"\input{p}"])
def test_expansion_has_a_limit(drafted, monkeypatch, text):
    monkeypatch.setattr("exact.base.limits.EXPANSION", 5000)
    with pytest.raises(LimitError, match="may expand to 5,000 characters"):
        drafted(text)


def test_the_uses_of_macros_have_a_limit(drafted, monkeypatch):
    monkeypatch.setattr("exact.base.limits.MACRO_USES", 500)
    with pytest.raises(LimitError, match="may be used 500 times"):
        drafted(r"\def\a{\a}\a")


def test_a_step_under_too_many_definitions_is_left_out(drafted):
    chain = (rf"Put $\mathit{{v{i + 1}}} = 2\mathit{{v{i}}}$." for i in range(300))
    result = drafted(" ".join(chain) + r" Then $\mathit{v300} > 0$.")
    assert "not read (its definitions nest too deeply)" in result.text


@pytest.mark.parametrize(
    "statement",
    [
        r"It is not true that $x + 1 > x$.",
        r"The inequality $x + 1 > x$ fails.",
        r"Then the square of $x$ is at least $x$.",
        r"Then $x^2 \ge 0$, with equality if and only if $x = 1$.",
        r"Then $x^2 \ge 0$. Moreover, the logarithm is convex.",
        r"Then $x^2 \ge 0$ and $x \lesssim 1$.",
        r"Let $z$ be a complex number. Then $|z|^2 = z^2$.",
    ],
)
def test_a_theorem_that_was_read_in_part_does_not_pass(drafted, statement):
    proof = r"\begin{proof} Clearly $2x > x$. \end{proof}"
    result = drafted(rf"\begin{{theorem}} Let $x > 0$. {statement} \end{{theorem}} {proof}")
    assert "given true" in lines(result)


@pytest.mark.parametrize(
    ("claim", "closing"),
    [
        (r"Then $x^2 \ge 0$, with equality only if $x = 1$.", "was not read in full; 1 proved"),
        (r"Then the square of $x$ is large.", "was not read in full"),
        (r"Then $x < 0$. Also, the logarithm is convex.", "has a fault, and was not read in full"),
    ],
)
def test_nothing_is_said_to_follow_from_unread_words(drafted, claim, closing):
    text = drafted(rf"\begin{{theorem}} Let $x > 0$. {claim} \end{{theorem}}").text
    audit = exact.audit_text(text)
    for shown in (str(audit), audit._repr_html_()):
        assert f"Theorem 1 {closing}" in shown
        assert not re.search("follows from|on trust", shown)
    blocks = audit.to_json()["theorems"]
    assert all(x["read_in_full"] is False and not x["given"] for x in blocks)


def test_a_paper_with_no_step_is_not_passed(drafted):
    audit = exact.audit_text(drafted("Nothing here.").text)
    assert (audit.status, str(audit).splitlines()[-1]) == (3, "The paper was not read in full")


SEED = r"""
\newcommand{\R}[1][h]{\widehat{L}(#1)} \section{One} Let $H$ be a finite set, $\ell : H \times Z \to [0,1]$ be a loss,
and $z_1, \dots, z_n$ be i.i.d. Define $\R := \frac1n \sum_{i=1}^n \ell(h, z_i)$ and $L(h) = \mathbb E_z[\ell(h,z)]$.
\begin{fact}\label{f} For $x > 0$, $\log x \le x$. \end{fact}
\begin{theorem} Let $\hat h \in \arg\min_{h \in H} \R$. With probability at least $1 - \delta$, $L(\hat h) = O(1/n)$. \end{theorem}
\begin{proof} Let $A$ be the event that $|\R - L(h)| \le t$ for all $h \in H$, and $G = \{h \in H : L(h) > t\}$. By \ref{f}, on $A$,
\begin{align} L(\hat h) &\le \R[\hat h] + \|t\| && \text{(why)} \\ &\approx 0.5 \quad \text{for } t \in (0, 1], |G| \ge 2. \end{align}
\end{proof}
"""
PIECES = [
    *'{}[]()$|^_&,.:=<"#%\n',
    "\\\\",
    r"\sum_",
    r"\in",
    r"\dots",
    r"\mathbb E",
    " let ",
    " if ",
]
PIECES += [r"\end{proof}", r"\begin{theorem}", r"\infty", r"\{", r"\}", " mean ", " on ", "$$", "é"]


@pytest.mark.parametrize("seed", range(4))
def test_any_damaged_paper_gives_a_draft_or_a_message(drafted, seed):
    chance, drafts = random.Random(seed), 0
    for _ in range(15):
        text = SEED if seed < 3 else NOTES
        for _ in range(chance.randint(1, 4)):
            start, other = chance.randrange(len(text)), chance.randrange(len(text))
            insert = chance.choice([chance.choice(PIECES), "", text[other : other + 12]])
            text = text[:start] + insert + text[start + chance.randrange(6) :]
        try:
            drafts += bool(drafted(text, "p.md" if seed == 3 else "p.tex").steps)
        except InputError as error:
            assert "draft:" not in str(error), text  # noqa: PT017
    assert drafts >= 5


@pytest.mark.parametrize(
    "sentence",
    r"""
    Let us show that $x \le 1$.
    Let us convince ourselves that $x \le 1$.
    We use that $x \le 1$.
    We use the bound $x \le 1$.
    Now use $x \le 1$.
    Set the derivative to zero and check that $x \le 1$.
    Take square roots and rearrange to $x \le 1$.
    Put together, these estimates show $x \le 1$.
    Suppose that $x < 2$, and we argue that $x \le 1$.
    Assume $x < 2$, and the lemma says that $x \le 1$.
    Taking expectations $x \le 1$.
    Combine this with $x \le 1$.
    Together with $x \le 1$, this gives $x^2 \le 1$.
    We are left with \[ x \le 1. \]
    We arrive finally at $x \le 1$.
    For this reason $x \le 1$.
    In each case $x \le 1$.
    Put $z = 2x$, where $x \le 1$ by the lemma.
    We can write $y = x$.
    Expand the square and write $y = x$.
    """.strip().splitlines(),
)
@pytest.mark.parametrize("frame", ["%s", r"\begin{proof} %s \end{proof}"])
def test_a_claim_after_a_word_that_may_start_a_hypothesis_is_not_assumed(drafted, sentence, frame):
    text = frame % (sentence + r" Then $x^3 + y \le 2x$.")
    found = lines(drafted(r"Let $x > 0$ and $y = x^2$. " + text))
    assert not {"assume x <= 1", "define y = x", "assume y = x"} & {*found}, found
    assert any(re.fullmatch("(show|given) (x <= 1|y = x)", line) for line in found), found


@pytest.mark.parametrize(
    "start", ["There exists", "There is a constant", "The algorithm outputs a point"]
)
def test_what_is_said_to_exist_is_no_hypothesis(drafted, start):
    claim = rf"Let $x > 0$. {start} $y$ such that $y \le x$."
    step = r"We have \[ 2y \le 2x. \]"
    circular = drafted(
        rf"\begin{{theorem}} {claim} \end{{theorem}} \begin{{proof}} {step} \end{{proof}}"
    )
    assert "assume y <= x" not in lines(circular)
    assert "given y <= x" in lines(drafted(rf"\begin{{proof}} {claim} {step} \end{{proof}}"))


@pytest.mark.parametrize(
    "statement",
    [
        r"Assume $x > 0$, the error satisfies $x \le 1$.",
        r"Suppose $x > 0$, \[ x \le 1. \]",
        r"Let $x > 0$. For $y = 2x$ and $z = x$, $y \le 1$ and $z \le 1$.",
        r"Let $x > 0$. Choose $y = 2x$ to achieve $y \le 1$.",
    ],
)
def test_a_proof_does_not_assume_what_may_be_its_conclusion(drafted, statement):
    proof = r"\begin{proof} We have \[ x + y \le 2. \] \end{proof}"
    found = lines(drafted(rf"\begin{{theorem}} {statement} \end{{theorem}} {proof}"))
    assert "assume x > 0" in found
    assert {"show x + y <= 2", "given x + y <= 2"} & {*found}
    assert not {"assume x <= 1", "assume y <= 1", "assume z <= 1"} & {*found}


@pytest.mark.parametrize(
    ("words", "property_"),
    table(r"""
    , which need not sum to one :: = 1

    have squares that sum to one :: = 1

    be random variables that do not take values in $[0, 1]$ :: <= 1

    be random variables whose logarithms take values in $[0, 1]$ :: <= 1

    be random variables that lie in $[0, 1]$ with high probability :: <= 1

    be random variables, each with a variance bounded in $[0, 1]$ :: <= 1

    be random variables with means bounded by $c > 0$ in absolute value :: abs(

    be numbers that may be negative :: < 0

    be possibly negative :: < 0

    be positive or zero :: > 0

    be numbers with positive squares :: > 0

    be the positive parts of $y$ :: > 0

    be almost independent :: independent(

    be conditionally independent :: independent(

    be independent of $Y$ :: independent(

    be four-wise independent :: independent(

    be independent within each block :: independent(

    be random variables, independent conditionally on $Z$ :: independent(

    be random. We do not assume that they are independent :: independent(

    be random variables with sample mean $m$ :: = m

    be the square of a variable with mean zero :: = 0

    be random variables, and suppose that the maximum lies in $[0, 1]$ :: <= 1
    """),
)
def test_a_property_that_other_words_change_is_not_assumed(drafted, words, property_):
    step = r"Then \[ \mathbb E \sum_{i=1}^n X_i \le 0. \]"
    found = lines(drafted(rf"Let $X_1, \dots, X_n$ {words}. {step}"))
    assumed = [
        x.rpartition(": ")[2] if "forall" in x else x for x in found if x.startswith("assume")
    ]
    assert not any(property_ in x for x in assumed if "X[" in x), found
    assert any(x.startswith("unread") for x in found)


@pytest.mark.parametrize("words", ["class of $N$ models or more", "set of mixtures of $N$ experts"])
def test_a_number_beside_a_class_need_not_be_its_size(drafted, words):
    text = rf"Let $\mathcal H$ be a {words}. Then \[ \sum_{{h \in \mathcal H}} 1 \le N. \]"
    assert "assume count(Hcal) = N" not in lines(drafted(text))


@pytest.mark.parametrize(
    "sentence",
    r"""
    We do not assume that $a_i \le 1$.
    We do not assume $n > 3$ and $a_i \le 1$.
    We never require $a_i \le 1$.
    Suppose it is false that $a_i \le 1$.
    Suppose that $a_i \le 1$ does not hold.
    Suppose that $a_i \le 1$ or the sample is large.
    Suppose that the sample is large or $a_i \le 1$.
    Suppose that $a_i \le 1$ whenever the model is correct.
    Suppose that $a_i \le 1$ up to a constant factor.
    Suppose that $a_i \le 1$ with high probability.
    Suppose that, with probability at least $1/2$, $a_i \le 1$.
    Suppose $a_i \le 1$ for some $i$.
    Suppose $a_i \le 1$ for all but one $i$.
    Suppose $a_i \le 1$ for all even $i$.
    Suppose there is an $i$ with $a_i \le 1$.
    Suppose that one of them satisfies $a_i \le 1$.
    """.strip().splitlines(),
)
def test_a_hypothesis_that_other_words_change_is_not_assumed(drafted, sentence):
    step = r"Then \[ \sum_{i=1}^n a_i \le n. \]"
    found = lines(drafted(rf"Let $a_1, \dots, a_n > 0$. {sentence} {step}"))
    assert not any(x.endswith("a[i] <= 1") for x in found), found
    assert any(x.startswith("unread") for x in found), found
