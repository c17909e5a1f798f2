"""The mistakes of union-bound arguments, by the names that reports and JSON give them."""

CAUSES = {
    "union_left_out": (
        "the union bound is left out. Several candidates can fail, and each is given the whole "
        "budget: share it among them, with size= or weight= in the penalty"
    ),
    "weights_past_one": (
        "the weights can sum to more than 1, and the union bound spends the budget times their "
        "sum: assume that it is at most 1, or choose smaller weights"
    ),
    "one_sided_tail": (
        "a one-sided tail is used for a two-sided event. Deviations up and down each cost a tail: "
        "double it, which is sides=2 in the penalty"
    ),
    "unit_range": (
        "the bound for losses in [0, 1] is used on a wider range: multiply the penalty by the "
        "width of the range, which is loss_range="
    ),
    "chosen_from_data": (
        "the bound for a fixed candidate is applied to one chosen from the data. It must hold for "
        "all candidates at once: take a union bound, with size= or weight= in the penalty"
    ),
}
