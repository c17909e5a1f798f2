(* What the sums, infima and probabilities of the derivation language mean in Coq.

   Every number is a real. [I : Indices] is the set of indices (Countable.v) and [Omega : Space]
   is the probability space (Measure.v).

     In the language                 In Coq

     x : real                        x : R
     n : int                         n : R, with the hypothesis whole n
     k : index                       k : I
     f[index], f[int]                f : I -> R, f : R -> R
     rank(k)                         rank k
     x^y                             power x y

     true, false, not A              True, False, ~ A
     A and B, A or B                 A /\ B, A \/ B, nested to the right
     A implies B                     ~ A \/ B
     forall k: A                     forall k : I, A
     exists k: A                     exists k : I, A
     forall int j: A                 forall j : R, whole j -> A
     exists int j: A                 exists j : R, whole j /\ A
     forall k if G: A                forall k : I, ~ G \/ A
     exists k if G: A                exists k : I, G /\ A

     sum(k if G: f)                  sum (fun k : I => G) (fun k : I => f)
     sum(k: f)                       sum (fun k : I => True) (fun k : I => f)
     sum(int j if G: f)              sum_int (fun j => G) (fun j => f)
     sum(j >= a: f)                  sum_int (fun j => j >= a) (fun j => f)
     sum(a <= i <= b: f)             sum_int (fun i => a <= i /\ i <= b) (fun i => f)
     summable, prod, inf, has_inf    likewise, with summable_int, prod_int, inf_int and has_inf_int
     count(k: G)                     count (fun k : I => G), or count_int
     inf(real x if G: f)             inf (fun x : R => G) (fun x : R => f)
     j = k, of indices               rank j = rank k

     random X                        X : Omega -> R
     random J: int                   J : Omega -> R, with the hypothesis forall w, whole (J w)
     random E[index]: statement      E : I -> Omega -> Prop
     a statement A about them        forall w : Omega, A
     P(A)                            P (fun w : Omega => A)
     E(X), integrable(X)             E (fun w : Omega => X), integrable (fun w : Omega => X)
     independent(k if G: X)          independent (fun k : I => G) (fun (k : I) w => X), or _int
     independent(X, Y)               independent_pair (fun w : Omega => X) (fun w : Omega => Y)
     sample(X, n, a, b, m)           sample (fun w : Omega => X) n a b m
     measurable(A), a statement      event (fun w : Omega => A)
     measurable(X), a real or int    random_variable (fun w : Omega => X)
     measurable(J), an index         random_index (fun w : Omega => J)

   A sum is unordered and [summable] is absolute convergence (Sums.v); Ranges.v shows that a sum
   over [j >= 1] is then the limit of its partial sums. [has_inf] says that a family is not empty
   and is bounded below (Infima.v). Where these fail, a sum or an infimum is 0.

   The functions keep their names: [indicator] is in Arithmetic.v, [factorial], [choose] and the
   binomial quantities in Binomial.v, the KL quantities in Divergence.v, and [normal_cdf] and
   [normal_quantile] in Normal.v. *)

From Coq Require Import Reals.
From Exact Require Export Arithmetic Measure Random Sums Infima Countable.
From Exact Require Export Products Integral Independence Binomial Divergence Normal.
From Exact Require Sample.

(* A variable of type [int] ranges over the whole reals. *)
Definition among_whole (G : R -> Prop) (j : R) : Prop := whole j /\ G j.

Definition summable_int (G : R -> Prop) (f : R -> R) : Prop := summable (among_whole G) f.
Definition sum_int (G : R -> Prop) (f : R -> R) : R := sum (among_whole G) f.
Definition has_inf_int (G : R -> Prop) (f : R -> R) : Prop := has_inf (among_whole G) f.
Definition inf_int (G : R -> Prop) (f : R -> R) : R := inf (among_whole G) f.

Definition count_int (G : R -> Prop) : R := count (among_whole G).
Definition prod_int (G : R -> Prop) (f : R -> R) : R := prod (among_whole G) f.
Definition independent_int {Omega : Space} (G : R -> Prop) (X : R -> Omega -> R) : Prop :=
  independent (among_whole G) X.

Definition random_index {I : Indices} {Omega : Space} (J : Omega -> I) : Prop :=
  forall k, event (fun w => J w = k).

(* The size of a sample is a real like every other number. Sample.v has the rest of the meaning. *)
Definition sample {Omega : Space} (X : Omega -> R) (n a b m : R) : Prop :=
  exists size : nat, n = INR size /\ Sample.sample X size a b m.
