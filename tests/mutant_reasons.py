"""Why some mutants of the kernel survive. #2 marks the second of one description in a module."""

REASONS = {
    "There is exactly one premise, argument or term.": [
        "__init__: fact.claim.args[0] -> fact.claim.args[-1]",
        "_left_open: bodies[0] -> bodies[-1]",
        "_computed: node.args[0] -> node.args[-1]",
        "_computed: node.args[0] -> node.args[-1] #2",
        "combined: terms[0] -> terms[-1]",
        "weaken: premises[0] -> premises[-1]",
        "weaken: premises[0] -> premises[-1] #2",
        "specialize: premises[0] -> premises[-1]",
        "specialize: premises[0] -> premises[-1] #2",
        "generalize: premises[0] -> premises[-1]",
        "generalize: premises[0] -> premises[-1] #2",
    ],
    "With one argument, x and y are the same.": [
        "operate: self.multiply(x, (-self.one, self.one)) -> self.multiply(y, (-self.one, "
        "self.one))",
    ],
    "The minus sign is read as a leading 0 bit.": [
        "operate: abs(exponent) -> int(exponent)",
    ],
    "The one premise more is joined in full on the next line.": [
        "mean_value: 1 + len(inside) -> 2 + len(inside)",
    ],
    "It only saves repeated work.": [
        "value: if term not in self._reduced: -> if True:",
        "_reduce: if node in self._reduced: -> if False:",
        "_outcome: if (binder, results) not in self._names: -> if True:",
        "_outcome: (binder, results) -> (results,)",
        "_outcome: (binder, results) -> (binder,)",
        "_fall: for name, old in known.items() if (factor, None) in old -> for name, old in "
        "known.items()",
        "_conjuncts: if statement.op != 'and': -> if True:",
        "constant_sum: if term in order: -> if False:",
        "in_order: proof not in order and proof not in done -> proof not in order",
        "_sources: left and (not left.isdisjoint((given := hypotheses(assumptions[place])))) ->"
        " not left.isdisjoint((given := hypotheses(assumptions[place])))",
    ],
    "It only groups a sum or a connective in another way.": [
        "combined: if op == 'or': -> if False:",
        "combined: 2 if op == 'and' else 100 -> 2 if True else 100",
        "combined: 2 if op == 'and' else 100 -> 2 if False else 100",
        "combined: op == 'and' -> op != 'and'",
        "combined: 2 if op == 'and' else 100 -> 3 if op == 'and' else 100",
        "combined: 2 if op == 'and' else 100 -> 2 if op == 'and' else 101",
        "combined: 2 if op == 'and' else 100 -> 2 if op == 'and' else 99",
    ],
    "It only leaves out a factor 1 or a term 0.": [
        "_mean: x if p is ONE else p if x is ONE else p * x -> x if False else p if x is ONE "
        "else p * x",
        "_mean: p if x is ONE else p * x -> p if False else p * x",
        "_mean: x is ONE -> x is ZERO",
        "_mean: for x, p in values if x is not ZERO -> for x, p in values",
    ],
    "It only notes more, which nothing then looks up.": [
        "__init__: if name.op == 'at': -> if True:",
        "__init__: for term in subterms(*written) if term.op == 'var' -> for term in "
        "subterms(*written)",
    ],
    "A place that is no number is not closed, and a value that is none is refused below.": [
        "_place: place.sort in NUMBERS and is_closed(place) -> is_closed(place)",
        "_checked: value.sort in NUMBERS and is_closed(value) -> is_closed(value)",
    ],
    "The row is counted from the end of the table, which comes to the same.": [
        "value: (dict(self._known[member.args[-1]][1]), 0) -> "
        "(dict(self._known[member.args[-1]][1]), -1)",
    ],
    "Each value of a joint law is a value of its marginal.": [
        "independence: margin.get((x,), ZERO) -> margin.get((x,), ONE)",
    ],
    "The joint probabilities add up to 1, so none can be less than its product.": [
        "independence: apply('=', chance, combined('*', alone)) -> apply('<=', chance, "
        "combined('*', alone))",
    ],
    "Rules that are undecided say the same as the statement that is otherwise left.": [
        "independence: truth is FALSE and literal -> literal",
    ],
    "The last probability is what the others leave.": [
        "is_binomial: n + 1 -> n #2",
        "is_binomial: n + 1 -> n + 0 #2",
    ],
}
