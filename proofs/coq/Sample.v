(* Independence, the mean of a sample, and the exponential bound on its tails from which both
   Hoeffding's and Chernoff's inequalities follow. *)

From Coq Require Import Reals Lra Lia.
From Exact Require Import Measure Random Finite Expectation.
Open Scope R_scope.

Lemma exp_le_exp x y : x <= y -> exp x <= exp y.
Proof. intros [less | ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma le_of_le_mul_exp x y : (forall eps, 0 < eps -> x <= y * exp eps) -> x <= y.
Proof.
  intros near. destruct (Rlt_le_dec 0 y) as [positive | nonpositive].
  - apply le_epsilon. intros eps small. pose proof (Rdiv_lt_0_compat eps y small positive).
    replace (y + eps) with (y * exp (ln (1 + eps / y))) by (rewrite exp_ln by lra; field; lra).
    apply near. rewrite <- ln_1. apply ln_increasing; lra.
  - specialize (near 1 Rlt_0_1). pose proof (exp_ineq1_le 1). nra.
Qed.

Section Sample.
Context {Omega : Space}.
Implicit Types (X : Omega -> R) (Z : nat -> Omega -> R).

(* The first [n] variables obey the product rule on intervals. *)
Definition product_rule n Z : Prop := forall low high : nat -> R,
  P (fun w => forall i, (i < n)%nat -> low i <= Z i w < high i)
  = prod_below n (fun i => P (fun w => low i <= Z i w < high i)).

(* [X] is a random variable with values in [a, b] and expectation [m]. *)
Record observation X (a b m : R) : Prop := {
  observation_random : random_variable X;
  observation_range : forall w, a <= X w <= b;
  observation_mean : expectation X = m
}.

(* [X] is the mean of [n] independent observations, whose distributions may differ. *)
Definition sample X (n : nat) (a b m : R) : Prop :=
  (1 <= n)%nat /\ exists Z,
    product_rule n Z /\ (forall i, (i < n)%nat -> observation (Z i) a b m) /\
    forall w, X w = sum_below n (fun i => Z i w) / INR n.

Lemma observation_bounded X a b m : observation X a b m -> bounded_variable X.
Proof. intros [HX range _]. exact (bounded_of_range X a b HX range). Qed.

Lemma observation_mean_range X a b m : observation X a b m -> a <= m <= b.
Proof. intros [HX range <-]. now apply expectation_range. Qed.

Lemma sample_size_pos X n a b m : sample X n a b m -> 0 < INR n.
Proof. intros [size _]. now apply lt_0_INR. Qed.

Theorem sample_parameters X n a b m : sample X n a b m -> (1 <= n)%nat /\ a <= m <= b.
Proof. intros (size & Z & _ & each & _). eauto using observation_mean_range. Qed.

Theorem sample_range X n a b m : sample X n a b m -> forall w, a <= X w <= b.
Proof.
  intros HX w. pose proof (sample_size_pos _ _ _ _ _ HX). destruct HX as (_ & Z & _ & each & mean).
  assert (INR n * a <= INR n * X w <= INR n * b); [| nra].
  replace (INR n * X w) with (sum_below n (fun i => Z i w)) by (rewrite mean; field; lra).
  rewrite <- !sum_below_const. split; apply sum_below_le; intros i below; now apply each.
Qed.

Theorem random_sample X n a b m : sample X n a b m -> random_variable X.
Proof.
  intros (_ & Z & _ & each & mean). eapply random_ext; [| intros w; symmetry; apply mean].
  apply random_div, random_sum_below. intros i below. now apply each.
Qed.

(** * The exponential bound *)

(* The moment generating function. *)
Definition mgf X (l : R) : R := expectation (fun w => exp (l * X w)).

Lemma bounded_exp X l : bounded_variable X -> bounded_variable (fun w => exp (l * X w)).
Proof.
  intros [HX [c bound]]. apply (bounded_of_range _ 0 (exp (Rabs l * c))).
  - auto using random_exp, random_mul, random_const.
  - intros w. split; [left; apply exp_pos |]. apply exp_le_exp.
    specialize (bound w). split_Rabs; nra.
Qed.

(* On a fine partition into intervals, the step function [exp (top k)] lies above [exp (l * X)],
   and its mean is barely greater. *)
Lemma exists_step_above_mgf X l eps : bounded_variable X -> 0 < eps -> exists n top,
  partition (steps n) (level X n) /\ (forall k w, level X n k w -> l * X w <= top k) /\
  step_mean (steps n) (level X n) (fun k => exp (top k)) <= exp eps * mgf X l.
Proof.
  intros HX positive. pose proof (Rabs_pos l).
  destruct (exists_fine_grid X (eps / (2 * Rabs l + 1)) HX) as (n & parts & fine & _).
  { apply Rdiv_lt_0_compat; lra. }
  assert (eps / (2 * Rabs l + 1) * (2 * Rabs l + 1) = eps) by (field; lra).
  assert (2 * Rabs l * mesh n <= eps) by (pose proof (mesh_pos n); nra).
  set (top k := l * grid n k + Rabs l * mesh n).
  assert (near : forall k w, level X n k w -> top k - eps <= l * X w <= top k).
  { intros k w within%(level_near X n k w l). unfold top.
    revert within. unfold Rabs at 1. destruct Rcase_abs; lra. }
  exists n, top. split; [exact parts |]. split; [apply near |].
  apply Rle_trans with (exp eps * step_mean (steps n) (level X n) (fun k => exp (top k - eps))).
  - unfold step_mean. rewrite mul_sum_below. apply sum_below_le. intros k _.
    rewrite <- Rmult_assoc, <- exp_plus, Rplus_minus. lra.
  - apply Rmult_le_compat_l; [left; apply exp_pos |].
    apply step_mean_le_expectation; auto using bounded_exp.
    intros k w within. now apply exp_le_exp, near.
Qed.

(* The product rule holds within the set [E], whose probability is at most [p]. *)
Let independent_within (E : Omega -> Prop) (p : R) n Z := forall low high : nat -> R,
  P (fun w => E w /\ forall i, (i < n)%nat -> low i <= Z i w < high i)
  <= p * prod_below n (fun i => P (fun w => low i <= Z i w < high i)).

Let fix_last E p n Z u v : independent_within E p (S n) Z ->
  independent_within (fun w => E w /\ u <= Z n w < v) (p * P (fun w => u <= Z n w < v)) n Z.
Proof.
  intros product low high.
  set (extend (f : nat -> R) x i := if Nat.eq_dec i n then x else f i).
  assert (last : forall f x, extend f x n = x) by (intros; unfold extend; now destruct Nat.eq_dec).
  assert (earlier : forall f x i, (i < n)%nat -> extend f x i = f i).
  { intros. unfold extend. destruct Nat.eq_dec; [lia | reflexivity]. }
  eapply Rle_trans; [| eapply Rle_trans; [apply (product (extend low u) (extend high v)) |]].
  - apply P_mono. intros w [[Ew within] others]. split; [exact Ew |].
    apply forall_below_succ. rewrite !last. split; [| exact within].
    intros i below. rewrite !earlier; auto.
  - simpl. rewrite !last, (prod_below_ext n _ (fun i => P (fun w => low i <= Z i w < high i))).
    + lra.
    + intros i below. now rewrite !earlier.
Qed.

(* Split on the interval that the last variable lies in, and bound the others within it. *)
Let tail_within Z l c n :
  (forall i, (i < n)%nat -> bounded_variable (Z i) /\ mgf (Z i) l <= exp c) ->
  forall E p s, 0 <= p -> independent_within E p n Z ->
  P (fun w => E w /\ s <= l * sum_below n (fun i => Z i w)) <= p * exp (INR n * c - s).
Proof.
  induction n as [| n IH]; intros each E p s nonneg product.
  - simpl. pose proof (exp_ineq1_le (0 * c - s)). pose proof (exp_pos (0 * c - s)).
    destruct (Rle_dec s 0); [| rewrite P_impossible; [nra | intros w []; lra]].
    eapply Rle_trans; [| eapply Rle_trans; [apply (product (fun _ => 0) (fun _ => 0)) |]].
    + apply P_mono. now intros w [].
    + simpl. nra.
  - apply le_of_le_mul_exp. intros eps positive. destruct (each n) as [bounded moment]; [lia |].
    destruct (exists_step_above_mgf (Z n) l eps bounded positive)
      as (m & top & parts & over & mean).
    apply Rle_trans with
      (p * exp (INR n * c - s) * step_mean (steps m) (level (Z n) m) (fun k => exp (top k))).
    + eapply Rle_trans; [apply (P_le_sum_parts _ _ _ parts) |].
      unfold step_mean. rewrite mul_sum_below. apply sum_below_le. intros k _.
      apply Rle_trans with (P (fun w =>
        (E w /\ level (Z n) m k w) /\ s - top k <= l * sum_below n (fun i => Z i w))).
      { apply P_mono. simpl. intros w [[Ew large] within]. specialize (over k w within).
        split; [auto | lra]. }
      apply Rle_trans with (p * P (level (Z n) m k) * exp (INR n * c - (s - top k))).
      { apply IH; [auto | auto using Rmult_le_pos, P_nonneg | now apply fix_last]. }
      replace (INR n * c - (s - top k)) with (INR n * c - s + top k) by ring.
      rewrite exp_plus. lra.
    + replace (INR (S n) * c - s) with (INR n * c - s + c) by (rewrite S_INR; ring).
      rewrite exp_plus, !Rmult_assoc. apply Rmult_le_compat_l; [exact nonneg |].
      apply Rmult_le_compat_l; [left; apply exp_pos |]. pose proof (exp_pos eps). nra.
Qed.

Theorem sum_tail_le Z n l c s : product_rule n Z ->
  (forall i, (i < n)%nat -> bounded_variable (Z i) /\ mgf (Z i) l <= exp c) ->
  P (fun w => s <= l * sum_below n (fun i => Z i w)) <= exp (INR n * c - s).
Proof.
  intros product each. rewrite <- Rmult_1_l.
  eapply Rle_trans, (tail_within Z l c n each (fun _ => True)); [now apply P_mono | lra |].
  intros low high. rewrite <- product, Rmult_1_l. apply P_mono. tauto.
Qed.

(* A positive [l] bounds the upper tail, and a negative one the lower tail. *)
Theorem sample_tail_le X n a b m l c t : sample X n a b m ->
  (forall Y, observation Y a b m -> mgf Y l <= exp c) ->
  P (fun w => l * t <= l * X w) <= exp (INR n * (c - l * t)).
Proof.
  intros HX moment. pose proof (sample_size_pos _ _ _ _ _ HX).
  destruct HX as (_ & Z & product & each & mean). rewrite Rmult_minus_distr_l.
  eapply Rle_trans, (sum_tail_le Z n l _ _ product).
  - apply P_mono. intros w large.
    replace (sum_below n _) with (INR n * X w) by (rewrite mean; field; lra). nra.
  - intros i HZ%each. split; [exact (observation_bounded _ _ _ _ HZ) | exact (moment _ HZ)].
Qed.

End Sample.
