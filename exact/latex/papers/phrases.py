r"""The English that is read, as tables. All other words are shown to the user and not read.

In a pattern, `#1` is a formula that is a term and `!1` one that is a statement, `a|b` is either
word, and `word?` may be left out. `~` is any run of `FILLERS`, and `*` any words up to the next one
of the pattern. A short statement such as `v > 0` may stand for its head, the term `v`.

In the LaTeX that a pattern stands for, `#0` is the subject: the term that the sentence last spoke
of. `#v` is the variable in `#2`, and `#h` the head of `!1`.
"""

# ruff: noqa: E501

from exact.latex.vocabulary import words


def _rows(table: str) -> list[tuple[str, str]]:
    rows = (row.partition("=>") for row in table.strip().splitlines())
    return [(pattern.strip(), meaning.strip()) for pattern, _, meaning in rows]


CONTRACTIONS = {"n't": "not", "'re": "are", "'ll": "will", "'ve": "have", "'d": "would", "'m": "am"}

FILLERS = words("""a an the its their common same true unknown known fixed finite population reward
    risk loss error value success is denoted called""")

REWORDINGS = _rows(r"""
    having|possessing                                     => with
    each|all|both of|with|having common? mean|expectation => with mean
    of common? mean|expectation                           => with mean
    whose common? mean|expectation equals? ~ #1           => with mean #1
    whose common? variance equals? ~ #1                   => with variance #1
    their common? mean|expectation equals? ~ #1           => they have mean #1
    their common? variance equals? ~ #1                   => they have variance #1
    let's                                                 => let us
    as follows                                            => here
    model|treat|regard|view #1 as                         => let #1 be
    with probability #1 or more|higher|greater            => with probability at least #1
    and #1 as i.i.d.|iid                                  => and #1 be i.i.d.
    and #1 as independent                                 => and #1 be independent
    minimize|minimizing                                   => minimizes
    maximize|maximizing                                   => maximizes
    be|is|denote a|an|the|any minimizer of                => minimizes
    be|is|denote a|an|the|any maximizer of                => maximizes
    attains|attain|attaining the minimum of               => minimizes
    attains|attain|attaining the maximum of               => maximizes
    #1 that|which minimizes                               => #1 minimizes
    #1 that|which maximizes                               => #1 maximizes
    #1 be|is|denote a|an|the|any index|hypothesis|candidate|classifier|model|predictor that|which? minimizes => #1 minimizes
    #1 be|is|denote a|an|the|any index|arm|action|candidate that|which? maximizes => #1 maximizes
    integer that|which is at                              => integer at
    be|denote a|the unique? positive solution|root of|to !1 => be positive such that !1
    be|denote a|the unique? solution|root of|to !1        => such that !1
    are? related|linked by !1                             => such that !1
    our|the standing|only|main? hypothesis|assumption is that => we assume that
    indexed by !1                                         => , for every !1
    call the|this|that event in|of? the? statement|lemma|theorem|proposition? #1 => name the event #1
    let|write #1 be|denote|for this|that event            => name the event #1
    denote this|that event by #1                          => name the event #1
    let #1 equal|be #2 if|when * and #3 otherwise         => let $#1 \in \{#2, #3\}, \operatorname{unread}(#1)$
    outside|off the? bad? event? #1 ,                     => on $#1^c$ ,
    on the complement of the? event? #1                   => on $#1^c$
    unless #1 occurs|happens                              => on $#1^c$
    if|when #1 does not occur|happen                      => on $#1^c$
    we are given                                          => consider
    say we                                                => suppose we
    let|write|set|put|define|where !1 if|when !2 ,? and? !3 otherwise => let $((#2) \implies #1) \land (\lnot (#2) \implies #3)$
    let|write|set|put|define|where !1 if|when|in * and !2 otherwise => let $(#1) \lor (#2), \operatorname{unread}(#h)$
    let|write|set|put|define|where !1 if|when|in * and #2 otherwise => let $(#1) \lor (#h = #2), \operatorname{unread}(#h)$
    let|write|set|put|define|where !1 if|when|in * and 0|zero otherwise => let $(#1) \lor (#h = 0), \operatorname{unread}(#h)$
    expected value                                        => mean
    standard deviation #1                                 => variance $(#1)^2$ and $#1 > 0$
    0 1 variables|losses|random                           => $\{0, 1\}$ - valued variables
    for all|every|each|any? #1 in #2 ,                    => for every $#1 \in #2$ ,
    whatever !1                                           => for every !1
    whatever the value|choice of !1                       => for every !1
    enough|sufficient|suffices to have|take|choose|ensure => right to suppose
    suffices|enough|sufficient that? !1 , because|since|for then => right to suppose !1 then
    enough|sufficient|suffices that !1 .                  => right to suppose !1 .
    the chance|chances that                               => the probability that
    except with probability at? most? #1                  => with probability at least $1 - (#1)$
    outside|off an|a event|set of probability at? most? #1 => with probability at least $1 - (#1)$
    their sum|total will? is|be denoted|written|called by|as? #1 => let #1 be their sum
    their average|mean will? is|be denoted|written|called by|as? #1 => let #1 be their average
    denote their sum|total by #1                          => let #1 be their sum
    denote their average|mean by #1                       => let #1 be their average
    denote by #1 their sum|total                          => let #1 be their sum
    denote by #1 their sample|empirical? average|mean     => let #1 be their average
    #1 ,? the? latter? is|being|be an|the average|mean of #2 => $#1 := \frac{1}{#2} \sum_{i=1}^{#2} #f{i}$ , where $#f{1}, \dots, #f{#2}$ are
    , an|the average|mean of #2 independent               => is the average of #2 independent
    that some|there is|exists? a|an? !1 has|satisfies|with !2 => that $\exists #1 : #2$
    that every|each|all !1 has|have|satisfies|satisfy !2  => that $\forall #1 : #2$
    , namely !1                                           => ; namely !1
""")
"""Other words for those of the tables below. `#f{i}` is a term of `#1` that has no name."""

FORMULAS = _rows(r"""
    #1 is|be|are at most #2                               => #1 \le #2
    #1 is|be|are bounded above? by #2                     => #1 \le #2
    #1 does not exceed #2                                 => #1 \le #2
    #1 equals #2                                          => #1 = #2
    #1 is|be equal to #2                                  => #1 = #2
    #1 is|be|are|lies|lie between #2 and #3               => #2 \le #1 \le #3
    #1 is|be|are|lies|lie strictly between #2 and #3      => #2 < #1 < #3
    #1 is|be no larger|greater|more than #2               => #1 \le #2
    #1 is|be|are at least #2                              => #1 \ge #2
    #1 is|be? less|smaller than #2                        => #1 < #2
    #1 is|be? larger|greater than #2                      => #1 > #2
    #1 in an|the index set #2                             => #1 \in #2
    #1 exceeds|exceeding #2                               => #1 > #2
    #1 is within #2 of #3                                 => \left|#1 - (#3)\right| \le #2
    !1 or !2                                              => (#1) \lor (#2)
    !1 if and only if !2                                  => (#1) \iff (#2)
    !1 iff !2                                             => (#1) \iff (#2)
    !1 only if !2                                         => (#1) \implies (#2)
    both !1 and !2                                        => #1 \land #2
    the probability that !1 and !2                        => \Pr(#1 \land #2)
    the probability that !1 for all|every|each !2         => \Pr(\forall #2 : #1)
    the probability that !1 for some !2                   => \Pr(\exists #2 : #1)
    the probability that !1                               => \Pr(#1)
    #1 has|holds|occurs with? probability at least #2     => \Pr(#1) \ge #2
    #1 has|holds|occurs with? probability at most #2      => \Pr(#1) \le #2
    #1 be|is|denote|for the event that !2 for all|every|each !3 => #1 := \{\forall #3 : #2\}
    #1 be|is|denote|for the event that !2 for some !3     => #1 := \{\exists #3 : #2\}
    #1 be|is|denote|for the event that !2 and !3          => #1 := \{#2 \land #3\}
    #1 be|is|denote|for the event that !2 or !3           => #1 := \{#2 \lor #3\}
    #1 be|is|denote|for the event that no #2 occurs|holds => #1 := \{\operatorname{everywhere}(\lnot #2)\}
    #1 be|is|denote|for the event that? !2                => #1 := \{#2\}
    #1 be|is|denote|for their|the sample|empirical? average|mean => #1 := \operatorname{average}(#0)
    #1 be|denote|for the|their mean|sum|maximum|minimum|probability|quantity|set|ratio|average|event #2                    => #1 := #2
    by #1 the|their mean|sum|maximum|minimum|probability|quantity|set|ratio|average|event #2                               => #1 := #2
    #1 be|is|denote|for their sum                         => #1 := \operatorname{total}(#0)
    #1 minimizes #2 over|among all? !3                    => #1 \in \argmin_{#3} (#2)
    #1 minimizes #2 over|among all? #3                    => #1 \in \argmin_{#v \in #3} (#2)
    #1 minimizes #2                                       => #1 \in \argmin_{#v} (#2)
    #1 maximizes #2 over|among all? !3                    => #1 \in \argmax_{#3} (#2)
    #1 maximizes #2 over|among all? #3                    => #1 \in \argmax_{#v \in #3} (#2)
    #1 maximizes #2                                       => #1 \in \argmax_{#v} (#2)
    #1 be|is the smallest|least integer ~ at least #2     => #1 := \lceil #2 \rceil
    #1 be|is the largest|greatest integer ~ at most #2    => #1 := \lfloor #2 \rfloor
""")
"""Words that make one formula of others. They are tried again until none applies."""

PROPERTIES = _rows(r"""
    independent and? identically distributed              => \operatorname{iid}(#0)
    independent copies|draws|samples                      => \operatorname{iid}(#0)
    i.i.d.|iid                                            => \operatorname{iid}(#0)
    pairwise independent                                  => \operatorname{random}(#0), \operatorname{unread}(#0)
    mutually|jointly? independent|independently           => \operatorname{independent}(#0)
    share one|a common? law|distribution                  => \operatorname{identical}(#0)
    with a? common law|distribution #1?                   => \operatorname{identical}(#0)
    not necessarily independent                           => \operatorname{random}(#0)
    random variable|variables?                            => \operatorname{random}(#0)
    bernoulli random? variable|variables? with ~ mean|parameter|probability|bias #1 => \operatorname{random}(#0), #0 \in \{0, 1\}, \mathbb{E}[#0] = #1
    bernoulli                                             => \operatorname{random}(#0), #0 \in \{0, 1\}, \operatorname{unread}(#0)
    the indicator variable? of|that                       => \operatorname{random}(#0), #0 \in \{0, 1\}, \operatorname{unread}(#0)
    binomial with parameters #1 and #2                    => \operatorname{random}(#0), \operatorname{unread}(#0), 0 \le #0 \le #1, \mathbb{E}[#0] = (#1) \cdot (#2), \operatorname{Var}(#0) = (#1) \cdot (#2) \cdot (1 - (#2))
    sub-gaussian|subgaussian with variance proxy|factor #1 => \operatorname{random}(#0), \forall u \in \mathbb{R} : \mathbb{E}[\exp(u \cdot (#0 - \mathbb{E}[#0]))] \le \exp(u^2 \cdot (#1)/2)
    normal|gaussian                                       => \operatorname{random}(#0), \operatorname{unread}(#0)
    bernoulli ( #1 )                                      => \operatorname{random}(#0), #0 \in \{0, 1\}, \mathbb{E}[#0] = #1
    equal|equals to? #1 or|and #2 with probability #3 each? => #0 \in \{#1, #2\}, \Pr(#0 = #1) = #3
    strictly between #1 and #2                            => #1 < #0 < #2
    be|are probabilities                                  => 0 \le #0 \le 1
    between #1 and #2                                     => #1 \le #0 \le #2
    uniform|random? signs                                 => \operatorname{random}(#0), #0 \in \{-1, 1\}, \mathbb{E}[#0] = 0
    rademacher                                            => \operatorname{random}(#0), #0 \in \{-1, 1\}, \mathbb{E}[#0] = 0
    values|lie|lies|lying|bounded|supported in|on #1      => #0 \in #1
    is|are|variable|variables|number|numbers? in #1       => #0 \in #1
    #1 - valued                                           => #0 \in #1
    takes|take|taking only? the values #1 and|or #2       => #0 \in \{#1, #2\}
    finite? mean|means|expectation ~ #1                     => \mathbb{E}[#0] = #1
    mean zero                                             => \mathbb{E}[#0] = 0
    zero mean                                             => \mathbb{E}[#0] = 0
    mean-zero|zero-mean|centred|centered                  => \mathbb{E}[#0] = 0
    finite? variance|variances #1                         => \operatorname{Var}(#0) = #1
    variance at most #1                                   => \operatorname{Var}(#0) \le #1
    finite variance                                       => \operatorname{integrable}((#0)^2)
    finite mean|expectation and variance                  => \operatorname{integrable}((#0)^2)
    square-integrable                                     => \operatorname{integrable}((#0)^2)
    integrable                                            => \operatorname{integrable}(#0)
    finite mean|expectation                               => \operatorname{integrable}(#0)
    finite or countable|countably                         => \operatorname{plain}(#0)
    finite                                                => \operatorname{finite}(#0)
    nonempty|non-empty                                    => \operatorname{nonempty}(#0)
    countable|arbitrary|measurable                        => \operatorname{plain}(#0)
    be any                                                => \operatorname{plain}(#0)
    strictly? negative                                    => #0 < 0
    bounded by #1 in absolute|magnitude value?            => |#0| \le #1
    of cardinality|size #1                                => \operatorname{finite}(#0), \# #0 = #1
    of #1 hypotheses|classifiers|models|candidates|predictors|functions|elements|arms|experts => \operatorname{finite}(#0), \# #0 = #1
    strictly? positive                                    => #0 > 0
    nonnegative|non-negative                              => #0 \ge 0
    integer|integers                                      => #0 \in \mathbb{Z}
    whole number|numbers                                  => #0 \in \mathbb{Z}
    the? number of                                        => #0 \in \mathbb{Z}
    sum|sums|summing|add|adding up? to one|1              => \operatorname{total}(#0) = 1
    probability vector|distribution                       => \operatorname{unread}(#0)
    natural number|numbers                                => #0 \in \mathbb{N}
    deterministic|non-random|nonrandom                    => \operatorname{plain}(#0)
    real|reals number|numbers?                            => \operatorname{plain}(#0)
""")
"""Words that describe the subject, or the term that directly follows them."""

LAWS = {
    **dict.fromkeys(("bernoulli", "bern", "ber"), "bernoulli with parameter #1"),
    **dict.fromkeys(("binomial", "binom", "bin"), "binomial with parameters #1 and #2"),
    **dict.fromkeys(("n", "normal"), "normal with mean #1 and variance #2"),
}
r"""What `X \sim \mathrm{Bernoulli}(p)` and its kin say, in the words of the table above."""

PROPERTIES_OF = words("""iid independent identical random integrable finite nonempty plain unread
    everywhere average total""")
"""The operators that only the tables above use."""

CUES = {
    "let": """let, fix, take, choose, define, set, put, write, denote, consider, call, abbreviate,
        pick, try, tune, update, updates, assign, use, defined, from here on, from now on, throughout,
        in what follows, in the sequel, select, denotes""",
    "suppose": "suppose, assume, to prove unless",
    "claim": """then, hence, so, thus, therefore, whence, gives, give, yields, yield, get, obtain,
        implies, imply, follows, since, because, using, consequently, we have, note, notice, recall,
        observe, shows, conclude, becomes, in particular, see, find, means, giving, yielding, which, by,
        leads to, results in, arrive at, one has, ensures, guarantees, deduce, indeed, clearly,
        finds, obtains, one gets, one sees, one checks, one computes, comes to, works out,
        show, prove, check that, verify, claim, remember, tells us""",
    "that": "such that, so that, enough that, that satisfies, satisfying, subject to, for which",
    "if": "if, when, whenever, provided, assuming, as long as, so long as, as soon as",
    "some": "for some",
    "for": "for, every, each, any, and all, given",
    "where": """where, with, taking, setting, letting, choosing, putting, writing, at,
        picking, choice, choice of, substituting, plugging, plugging in""",
}
"""What the formulas after these words are. The last five kinds cover only what directly follows."""

JOINING_THAT = words("""and , also further furthermore moreover additionally addition such so enough
    property condition constraint assumption case sense way""")
"""Words after which "that" goes on with a hypothesis. Any other may be a verb that claims."""
CLAIMING = (
    "can|may|could also? write",
    "use that",
    "use the fact|bound|inequality|estimate|identity",
    "put|taken together",
    "together|combined|along with",
    "combine|combining this|these|that|it with",
    "end|ends up with",
    "left with",
    "it holds that",
    "for this|that reason",
    "in each|every|any|either case",
)
"""Words that state a claim, though they hold a cue for a hypothesis."""

EVENTS = _rows("""
    on|under the? event? #1 =>
    #1 occurs|holds|happens =>
    conditioned|conditional|conditionally on the? event? #1 =>
""")
"""Words that restrict what follows to an event."""
LAST_EVENT = (
    "on|under|assume the|this|that good|clean|nice|same|complementary|simultaneous|simultaneous-deviation|favourable|favorable|high-probability? event",
    "condition|conditioned|conditioning on this|that event?",
)
CONFIDENCE = (
    "with probability|confidence at? least? #1",
    "with probability greater|more|larger than #1",
    "w.p. at? least? #1",
)
EXPLAINING = (
    "i.e. ,?",
    "that is ,",
    "meaning that?",
    "in the sense that",
    "in other words ,?",
    "by which we mean that?",
)
"""Words after which a formula says what the description before them means."""
SURELY = ("almost surely", "a.s.", "with probability one")

SETTING = words("""let fix take choose define set put write denote consider call abbreviate pick
    assign give use suppose assume""")
"""Verbs that set a standing assumption, if only `LEADING` words come before them in their clause."""
LEADING = words("""and us now also will shall always further furthermore moreover first next finally
    then again henceforth only just simply may can thus therefore""")
STANDING = (
    "throughout",
    "henceforth",
    "in what follows",
    "in the sequel",
    "from here|now on",
    "in this section|paper|chapter|note",
    "is|are assumed",
)
"""Other words that set one."""
PASSING = (
    "earlier|previous|prior|past|other|related|existing work|works|paper|papers|results|analyses|authors",
    "for the moment",
    "temporarily|contradiction|e.g.",
    "for instance|example|illustration",
    "as an example|illustration",
)
"""Words before the first formula of a sentence which show that it sets no standing assumption."""
REPORTING = words("""assume assumes assumed suppose supposes supposed require requires required need
    needs needed earlier previously others often sometimes usually typically commonly was were had
    took considered studied showed would could might never unlike""")
"""So do these, unless the sentence plainly sets one."""

HEDGES = words("""otherwise induction inductive inductively contradiction conversely wlog
    generality eventually asymptotically conditionally conditioned conditional
    conditioning""")
"""Words that bring a hypothesis which no formula states. No later step of the proof is accused."""
LARGE = (
    "sufficiently large|small",
    "large|small enough",
    "universal|absolute|numerical constant|constants",
)
"""So do these, unless "that" follows."""
UNASSERTED = words("""whether want goal hope suffices form would might exists exist informally
    roughly intuitively""")
"""Words that may withdraw a claim that follows them."""
QUALIFIERS = words("not cannot either or unless only some")
"""Words that may change a claim beside them."""
NOUNS = words("loss reward weight sample observation variable example draw")
"""Words by which a symbol that they introduced is later called: "the loss lies in ..."."""
ASIDES = (
    "for instance|example",
    "e.g.",
    "resp.",
    "typically|usually",
    "with equality",
    "even if|when|though",
)
"""Words inside a sentence that start a remark, which is no part of its hypotheses or its claim."""
LOGICAL = words("""not no never nor only unless except iff otherwise conversely whether fails false
    strict tight sharp optimal possible unique exists there uniformly stopping complex matrix matrices
    vector vectors""")
"""Words that may change what a theorem states. It does not pass while one of them is unread."""
DENYING = words("never fails false no nor")
"""Words beside which no formula of a theorem is taken for its claim."""
CHOOSING = words("returns outputs selects chooses picks")
"""Verbs whose object may depend on the data."""
PRODUCING = CHOOSING | words("there produces")
"""Words after which "such that" states a claim about what exists."""
CONTINUING = words(
    "moreover furthermore particular consequently consequence addition hence thus also"
)
"""Words by which a sentence of a theorem keeps the "if" of the one before it."""
INFERRING = words("hence thus therefore then gives yields get obtain implies consequently follows")
"""Words that show a claim to be derived, and not merely reported."""
PRONOUNS = ("they", "these")
"""Words for the last family that was spoken of."""
RESTRICTING = words("""independent independently i.i.d. iid uncorrelated nonnegative non-negative
    positive bounded convex concave lipschitz symmetric increasing decreasing nonincreasing
    nondecreasing sorted ordered monotone distinct integers binary unbiased centered""")
"""Words that state a hypothesis even where it is not found what they are said of."""
OF_LAWS = words("mean means expectation variance variances moment moments bias bernoulli binomial")
"""Words that say something of a law, if a formula follows them."""
OBJECTS = words("function variable sequence vector matrix distribution noise process loss")
"""Nouns whose adjectives may be hypotheses, as in "a convex function"."""
SETS = words("set class family collection subset")
"""Nouns that show a capital letter to be a set."""
SEVERAL_SETS = words("sets classes families collections subsets")
FOLLOWING = words("hold holds satisfy satisfies almost a.s. respectively or but as there")
"""Words after a hypothesis that add nothing to it, beside the `HARMLESS` ones."""
BOUNDING = words("most least by than in within to below above between exceed exceeds")
"""Words after which a term may be a bound."""
WEAKENING = words("""not no never nor neither non without may might can could need almost near whose
    whether sometimes often seldom""")
"""Words before a property by which it is not stated of the subject. So is any other adverb."""
PLAIN_ADVERBS = words("""surely strictly uniformly mutually jointly independently identically only
    additionally finally respectively family""")
SHARES = words("some one most half several few many")
"""Words before "of" by which something is not said of all."""
_LIKELY = ("with high? probability", "w.h.p.", "on average", "in expectation")
AFTER_PROPERTIES = ("or", "per", "part|parts|half", *_LIKELY)
"""Words after a property that change it."""
AFTER_INDEPENDENT = ("of|given|within|increments", "in pairs")
"""Words after "independent" by which it may be less than mutual independence."""
CONDITIONING = words("conditionally conditional conditioned")
"""So may these, anywhere in the sentence."""
OTHER_MEANS = words("sample empirical conditional")
"""Words before "mean" by which it is no expectation."""
OPERATIONS = words("sum square difference product ratio maximum minimum logarithm function")
"""Nouns after whose "of" a property belongs to an operand."""
AFTER_HYPOTHESES = (
    "or|unless|except|implies|fails|fail|approximately|roughly|eventually",
    "does|do|need|may|is|are not",
    "is|are violated|false",
    "up to",
    *_LIKELY,
)
"""Words after a hypothesis that change it."""
FOR_SOME = (
    "for some|most|many|infinitely|almost|one|large|small|even|odd",
    "for at|exactly|only",
    "for all|every|each but|even|odd|large|small|sufficiently|other",
)
"""So do these, if it has an index."""
CONDITIONS = ("if|when|whenever|provided",)
"""And these, after "suppose"."""
CONFIRMING = (
    "with probability one|1",
    "of|from each|one other|another",
    "or equivalently",
    "for some !1",
)
"""Those of them that change nothing, with the words after "independent" that leave it mutual."""
WITHDRAWING = words("not no never cannot without except false nor whether")
"""Words before a hypothesis that deny it."""
NO_DENIAL = words("generality harm than depend depends depending")
"""Words that show one of those to be about something else."""
LINKING = words("all each both take takes taking own some")
"""Words between "with" and a property that name nothing else."""
COPULAS = ("be", "is", "are", "denote", "denotes")
DETACHING = ("of", "from", "on", "to", "over", "in", "by", "for", "that", "as", "than", "not")
"""Words after which a description no longer belongs to the symbol before them."""
COUNTED = words("""rounds arms samples examples observations experts points trials steps iterations
    hypotheses classifiers models candidates blocks groups tests users draws tosses flips bits
    queries actions copies items folds batches variables""")
"""A symbol before one of these, or "the number of" them, is a whole number from 1 up."""
RANGES = {
    "count": words("horizon"),
    "positive": words("rate stepsize step-size size tolerance accuracy radius precision"),
    "probability": words("probability confidence level"),
}
"""Nouns that suggest the range of a number for which the paper gives none."""
ROLES = words("""learning step error failure target desired exploration regularization tuning free
    time threshold budget dimension margin scale slack deviation significance""").union(
    *RANGES.values()
)
"""Words that only say what a number is for."""
INTRODUCING = ROLES | words("some parameter constant number integer")
"""Words after which a range may introduce its symbol, even in the middle of a claim."""
HARMLESS = words("""a an the some any all each every our its their this that these those both also
    is are be has have and of with fixed once known unknown given constant parameter number set
    class family collection candidate index function variable random sequence observation sample
    example loss risk weight level confidence size valued real-valued bounded drawn new two three
    reward arbitrary hypothesis predictor classifier penalty on in to from over not than""").union(
    cue.strip() for cues in CUES.values() for cue in cues.split(",")
)
"""Words of a description that say nothing which a counterexample could miss."""
