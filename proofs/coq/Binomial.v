(* Factorials, binomial coefficients, the binomial distribution and the Clopper-Pearson limits. *)

From Coq Require Import Reals Lra Lia ClassicalEpsilon.
From Exact Require Import Arithmetic Measure Random Finite Sums Ranges Independence.
Local Open Scope R_scope.

(** * Definitions *)

Definition natural (x : R) : nat := Z.to_nat (Int_part x).

Fixpoint pascal (n k : nat) : nat :=
  match k, n with
  | O, _ => 1
  | S _, O => 0
  | S j, S m => pascal m j + pascal m k
  end.

Definition factorial (n : R) : R := INR (fact (natural n)).

Definition choose (n k : R) : R := if Rle_dec 0 k then INR (pascal (natural n) (natural k)) else 0.

Definition binomial_cdf (k n p : R) : R :=
  sum (range 0 k) (fun i => choose n i * power p i * power (1 - p) (n - i)).

Definition binomial_upper (k n alpha : R) : R :=
  if Req_EM_T k n then 1 else epsilon (inhabits 0) (fun p => 0 < p < 1 /\
  binomial_cdf k n p = alpha).

Definition binomial_lower (k n alpha : R) : R := 1 - binomial_upper (n - k) n alpha.

(** * Coefficients *)

Lemma natural_INR n : natural (INR n) = n.
Proof. unfold natural. now rewrite INR_IZR_INZ, Int_part_IZR, Nat2Z.id. Qed.

Lemma factorial_INR n : factorial (INR n) = INR (fact n).
Proof. unfold factorial. now rewrite natural_INR. Qed.

Lemma choose_INR n k : choose (INR n) (INR k) = INR (pascal n k).
Proof. unfold choose. rewrite !natural_INR. destruct Rle_dec as [| []]; auto using pos_INR. Qed.

Lemma whole_factorial n : whole (factorial n).
Proof. apply whole_INR. Qed.

Lemma whole_choose n k : whole (choose n k).
Proof. unfold choose. destruct Rle_dec; auto using whole_INR, whole_IZR. Qed.

Lemma pascal_zero n : pascal n 0 = 1%nat.
Proof. now destruct n. Qed.

Lemma pascal_beyond n : forall k, (n < k)%nat -> pascal n k = O.
Proof. induction n as [| n IH]; intros [| k] beyond; simpl; rewrite ?IH; lia. Qed.

Lemma pascal_C n : forall k, (k <= n)%nat -> INR (pascal n k) = C n k.
Proof.
  assert (ends : forall m, C m 0 = 1 /\ C m m = 1).
  { intros m. unfold C. rewrite Nat.sub_0_r, Nat.sub_diag. simpl.
    split; field; apply INR_fact_neq_0. }
  induction n as [| n IH]; intros [| k] within; try (symmetry; apply ends); [lia |].
  cbn [pascal]. rewrite plus_INR. destruct (Nat.eq_dec k n) as [-> | other].
  - rewrite (pascal_beyond n (S n)), IH, !(proj2 (ends _)) by lia. simpl. ring.
  - rewrite !IH by lia. apply Coq.Reals.Binomial.pascal. lia.
Qed.

(** * The distribution, at natural numbers *)

Definition binomial_term (n : nat) (x y : R) (i : nat) : R :=
  INR (pascal n i) * x ^ i * y ^ (n - i).

(* The chance of fewer than [k] successes. *)
Definition fewer (n k : nat) (p : R) : R := sum_below k (binomial_term n p (1 - p)).

Lemma sum_binomial_terms n k x y : (k <= n)%nat ->
  sum (range 0 (INR k)) (fun i => choose (INR n) i * power x i * power y (INR n - i))
  = sum_below (S k) (binomial_term n x y).
Proof.
  set (f i := choose (INR n) i * power x i * power y (INR n - i)).
  assert (same : forall i, (i <= n)%nat -> f (INR i) = binomial_term n x y i).
  { intros i within. unfold f. now rewrite <- minus_INR, choose_INR, !power_INR. }
  assert (last : forall i, sum (range 0 (INR i)) f = f (INR i) + sum (range 0 (INR i - 1)) f).
  { intros i. pose proof (pos_INR i). replace (INR i) with (INR i - 1 + 1) at 1 2 by ring.
    apply sums_to_range_succ; auto using range_summable, whole_minus, whole_INR, whole_IZR. lra. }
  induction k as [| k IH]; intros within; rewrite last, same, Rplus_comm
    by easy; apply Rplus_eq_compat_r.
  - apply sums_to_range_empty. simpl. lra.
  - replace (INR (S k) - 1) with (INR k) by (rewrite S_INR; ring). apply IH. lia.
Qed.

Theorem binomial_expansion n x y : sum_below (S n) (binomial_term n x y) = (x + y) ^ n.
Proof.
  assert (same : forall f m, sum_below (S m) f = sum_f_R0 f m) by (induction m; simpl in *; lra).
  rewrite binomial, same. apply sum_eq. intros i within. unfold binomial_term. now rewrite pascal_C.
Qed.

Lemma binomial_cdf_fewer k n p : (k <= n)%nat -> binomial_cdf (INR k) (INR n) p = fewer n (S k) p.
Proof. apply sum_binomial_terms. Qed.

Lemma fewer_next n k p : fewer n (S k) p = fewer n k p + binomial_term n p (1 - p) k.
Proof. reflexivity. Qed.

Lemma fewer_no_trials k p : fewer 0 (S k) p = 1.
Proof.
  induction k as [| k IH]; rewrite fewer_next; [unfold fewer | rewrite IH]; unfold binomial_term;
    simpl; ring.
Qed.

Lemma fewer_succ n k p : fewer (S n) (S k) p = p * fewer n k p + (1 - p) * fewer n (S k) p.
Proof.
  induction k as [| k IH].
  - unfold fewer, binomial_term. cbn [sum_below]. rewrite !pascal_zero, !Nat.sub_0_r. simpl. ring.
  - rewrite fewer_next, IH, !(fewer_next n). unfold binomial_term. cbn [pascal Nat.sub].
    rewrite plus_INR.
    destruct (le_lt_dec n k).
    + rewrite (pascal_beyond n (S k)) by lia. simpl. ring.
    + replace (n - k)%nat with (S (n - S k)) by lia. simpl. ring.
Qed.

Lemma binomial_term_nonneg n k p : 0 <= p <= 1 -> 0 <= binomial_term n p (1 - p) k.
Proof. intros range. repeat apply Rmult_le_pos; [apply pos_INR | apply pow_le; lra ..]. Qed.

Lemma binomial_term_pos n k p : (k <= n)%nat -> 0 < p < 1 -> 0 < binomial_term n p (1 - p) k.
Proof.
  intros. repeat apply Rmult_lt_0_compat; [| apply pow_lt; lra ..]. rewrite pascal_C by easy.
  apply Rdiv_lt_0_compat; auto using Rmult_lt_0_compat, INR_fact_lt_0.
Qed.

Lemma fewer_gap n k p q : 0 <= q <= 1 ->
  (forall j, fewer n j q <= fewer n j p) ->
  fewer (S n) (S k) q + (q - p) * binomial_term n p (1 - p) k <= fewer (S n) (S k) p.
Proof.
  intros range less. rewrite !fewer_succ. generalize (less k) (less (S k)).
  rewrite (fewer_next n k p). nra.
Qed.

Lemma fewer_antitone n p q : 0 <= p <= q -> q <= 1 -> forall k, fewer n k q <= fewer n k p.
Proof.
  intros Hp Hq. induction n as [| n IH]; intros [| k]; try apply Rle_refl;
    [rewrite !fewer_no_trials; lra |].
  pose proof (fewer_gap n k p q ltac:(lra) IH). pose proof (binomial_term_nonneg n k p ltac:(lra)).
  nra.
Qed.

Theorem fewer_decreasing n k p q :
  (k < n)%nat -> 0 <= p < q -> q <= 1 -> fewer n (S k) q < fewer n (S k) p.
Proof.
  intros less Hp Hq. destruct n as [| n]; [lia |]. set (r := (p + q) / 2).
  assert (p < r < q) by (unfold r; lra).
  pose proof (fewer_antitone (S n) p r ltac:(lra) ltac:(lra) (S k)).
  pose proof (fewer_gap n k r q ltac:(lra) (fewer_antitone n r q ltac:(lra) Hq)).
  pose proof (binomial_term_pos n k r ltac:(lia) ltac:(lra)). nra.
Qed.

Lemma fewer_ends n : forall k, fewer n (S k) 0 = 1 /\ ((k <= n)%nat -> fewer n k 1 = 0).
Proof.
  induction n as [| n IH]; intros k; split.
  - apply fewer_no_trials.
  - now intros ->%Nat.le_0_r.
  - rewrite fewer_succ, (proj1 (IH k)). ring.
  - destruct k; [easy |]. intros ?. rewrite fewer_succ, (proj2 (IH k)) by lia. ring.
Qed.

Lemma fewer_mirror n p : forall i j, (i + j = S n)%nat -> fewer n i p + fewer n j (1 - p) = 1.
Proof.
  assert (all : forall m x, fewer m 0 x = 0 /\ fewer m (S m) x = 1).
  { split; [easy |]. unfold fewer. rewrite binomial_expansion, Rplus_minus. apply pow1. }
  induction n as [| n IH]; intros [| i] [| j] total; try lia.
  1-4: rewrite ?Nat.add_0_r in total; injection total
    as ->; rewrite (proj1 (all _ _)), (proj2 (all _ _)); ring.
  rewrite !fewer_succ. generalize (IH i (S j) ltac:(lia)) (IH (S i) j ltac:(lia)). nra.
Qed.

Lemma binomial_term_succ n x y i : y <> 0 ->
  binomial_term n x y (S i) = binomial_term n x y i * (INR n - INR i) * (x / y) / INR (S i).
Proof.
  intros nonzero. assert (INR (S i) <> 0) by now apply not_0_INR. unfold binomial_term.
  destruct (lt_eq_lt_dec i n) as [[less | ->] | beyond].
  - rewrite !pascal_C, pascal_step3, minus_INR by lia.
    replace (n - i)%nat with (S (n - S i)) by lia. cbn [pow]. now field.
  - rewrite (pascal_beyond n (S n)) by lia. change (INR 0) with 0. now field.
  - rewrite !pascal_beyond by lia. change (INR 0) with 0. now field.
Qed.

Theorem binomial_upper_is_root k n alpha : (k < n)%nat -> 0 < alpha < 1 ->
  0 < binomial_upper (INR k) (INR n) alpha < 1 /\
  binomial_cdf (INR k) (INR n) (binomial_upper (INR k) (INR n) alpha) = alpha.
Proof.
  intros less level. unfold binomial_upper. destruct Req_EM_T as [?%INR_eq |]; [lia |].
  apply (epsilon_spec _ (fun p => 0 < p < 1 /\ _ = alpha)).
  assert (smooth : forall j, continuity (fewer n j)).
  { unfold fewer, binomial_term. induction j; simpl; [reg | apply continuity_plus; [easy | reg]]. }
  pose proof (proj1 (fewer_ends n k)) as zero. pose proof (proj2 (fewer_ends n (S k)) less) as one.
  destruct (IVT (fun p => alpha - fewer n (S k) p) 0 1) as (p & range & root); try lra.
  { apply continuity_minus; [reg | easy]. }
  exists p. rewrite binomial_cdf_fewer by lia.
  assert (p <> 0 /\ p <> 1) by (split; intros ->; lra). lra.
Qed.

(** * A sum of independent coins has this distribution *)

Theorem coins_fewer {Omega : Space} (X : R -> Omega -> R) p n : independent (range 1 (INR n)) X ->
  (forall i, range 1 (INR n) i ->
  (forall w, X i w = 0 \/ X i w = 1) /\ P (fun w => X i w = 1) = p) ->
  (forall w, 0 <= walk X (INR n) w) /\
  forall k, P (fun w => walk X (INR n) w + 1 <= INR k) = fewer n k p.
Proof.
  assert (none : forall m, (forall w, 0 <= walk X m w) -> P (fun w => walk X m w + 1 <= INR 0) = 0).
  { intros m nonneg. apply P_impossible. intros w. specialize (nonneg w). simpl. lra. }
  induction n as [| n IH]; intros HX each.
  - assert (zero : forall w, walk X (INR 0) w = 0) by (intros; apply walk_empty; simpl; lra).
    split; [| intros [| k]; [apply none | rewrite fewer_no_trials; apply P_certain]]; intros w;
      rewrite zero; try lra.
    rewrite S_INR. pose proof (pos_INR k). lra.
  - rewrite S_INR in *. pose proof (pos_INR n) as size. pose proof (whole_INR n) as Hn.
    pose proof (independent_earlier X (INR n) (INR n + 1) ltac:(lra) HX) as earlier.
    destruct (IH earlier)
      as [nonneg law]; [intros i Hi; apply each, (range_subset (INR n)); [lra | easy] |].
    destruct (each (INR n + 1)) as [coin bias]; [split; [now apply whole_succ | lra] |].
    pose proof (fun w => walk_succ X (INR n) w Hn size) as step.
    assert (still : forall w, 0 <= walk X (INR n + 1) w)
      by (intros w; generalize (step w) (coin w) (nonneg w); lra).
    split; [easy |]. intros [| k]; [now apply none |].
    destruct (independent_next X _ _ Hn size HX (function_of_walk X _ _ (Rle_refl _) earlier))
      as (HS & last & product).
    assert (heads : event (fun w => X (INR n + 1) w = 1)) by auto using event_eq, random_const.
    rewrite fewer_succ, <- !law, (Rmult_comm p), (Rmult_comm (1 - p)).
    replace (1 - p) with (P (fun w => X (INR n + 1) w <> 1))
      by (pose proof (P_add_not _ heads); lra).
    rewrite <- bias, <- (product (fun s => s + 1 <= INR k) (fun x => x = 1)),
      <- (product (fun s => s + 1 <= INR (S k)) (fun x => x <> 1)),
        (P_split _ (fun w => X (INR n + 1) w = 1)).
    all: try apply random_add; auto using random_const, event_not.
    + f_equal; apply P_ext; intros w; rewrite S_INR; generalize (step w) (coin w); lra.
    + now apply (function_of_walk X _ _ (Rle_refl _) HX).
Qed.
