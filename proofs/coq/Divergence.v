(* The Kullback-Leibler divergence between two coins, Pinsker's inequality, and the greatest and
   least bias within a given divergence. *)

From Coq Require Import Reals Lra ClassicalEpsilon.
From Exact Require Import Hoeffding.
Open Scope R_scope.

(* Coq's [ln] is total, so a term with the factor 0 vanishes: 0 * ln 0 = 0. *)
Definition binary_kl (p q : R) : R := p * ln (p / q) + (1 - p) * ln ((1 - p) / (1 - q)).

(* Where this fails the divergence is infinite, and the real [binary_kl p q] means nothing. *)
Definition kl_finite (p q : R) : Prop := (q = 0 -> p = 0) /\ (q = 1 -> p = 1).

(* [q] is a bias, and the divergence, which may be infinite, is at most [level]. *)
Definition kl_le (p q level : R) : Prop := 0 <= q <= 1 /\ kl_finite p q /\ binary_kl p q <= level.

Lemma kl_le_flip p q level : kl_le (1 - p) (1 - q) level <-> kl_le p q level.
Proof.
  unfold kl_le, kl_finite, binary_kl.
  replace (1 - (1 - p)) with p by ring. replace (1 - (1 - q)) with q by ring. lra.
Qed.

(** * The divergence is the supremum over [l] of [l * p - ln (coin_mgf q l)] *)

Definition dual_le (p q level : R) : Prop := forall l, exp (l * p - level) <= coin_mgf q l.

Lemma dual_le_flip p q level : dual_le p q level -> dual_le (1 - p) (1 - q) level.
Proof.
  intros dual l. replace (l * (1 - p) - level) with (l + (- l * p - level)) by ring.
  pose proof (exp_pos l). replace (coin_mgf (1 - q) l) with (exp l * coin_mgf q (- l)).
  - rewrite exp_plus. apply Rmult_le_compat_l; [lra | apply dual].
  - unfold coin_mgf. rewrite exp_Ropp. field. lra.
Qed.

Lemma mul_ln_div_ge p q u :
  0 <= p -> 0 <= q -> (q = 0 -> p = 0) -> p * u + p - q * exp u <= p * ln (p / q).
Proof.
  intros [Hp | <-] Hq finite; [| pose proof (exp_pos u); nra].
  replace (q * exp u) with (p * exp (u + - ln (p / q))).
  - pose proof (exp_ineq1_le (u + - ln (p / q))). nra.
  - rewrite exp_plus, exp_Ropp, exp_ln by (apply Rdiv_lt_0_compat; lra). field. lra.
Qed.

Lemma le_binary_kl p q l : 0 <= p <= 1 -> 0 <= q <= 1 -> kl_finite p q ->
  l * p - ln (coin_mgf q l) <= binary_kl p q.
Proof.
  intros Hp Hq [zero one]. pose proof (coin_mgf_pos q l Hq). set (u := - ln (coin_mgf q l)).
  assert (q * exp (l + u) + (1 - q) * exp u = 1).
  { unfold u. rewrite exp_plus, exp_Ropp, exp_ln by assumption. unfold coin_mgf in *. field. lra. }
  pose proof (mul_ln_div_ge p q (l + u)). pose proof (mul_ln_div_ge (1 - p) (1 - q) u).
  unfold binary_kl, u in *. lra.
Qed.

Lemma le_of_exp_le x y : exp x <= exp y -> x <= y.
Proof. intros less. apply Rnot_lt_le. intros more%exp_increasing. lra. Qed.

(* At [p = 0] the supremum is approached as [l] falls without bound. *)
Lemma kl_le_of_dual_zero q level : 0 <= q <= 1 -> dual_le 0 q level -> kl_le 0 q level.
Proof.
  intros Hq dual. assert (limit : exp (- level) <= 1 - q).
  { apply le_epsilon. intros eps positive. specialize (dual (ln eps)). unfold coin_mgf in dual.
    rewrite exp_ln, Rmult_0_r, Rminus_0_l in dual by exact positive. nra. }
  assert (0 < 1 - q) by (pose proof (exp_pos (- level)); lra).
  rewrite <- (exp_ln (1 - q)) in limit by assumption.
  apply le_of_exp_le in limit. unfold kl_le, kl_finite, binary_kl.
  replace ((1 - 0) / (1 - q)) with (/ (1 - q)) by (field; lra). rewrite ln_Rinv; lra.
Qed.

Lemma pos_of_dual_le p q level : 0 < p -> 0 <= q -> dual_le p q level -> 0 < q.
Proof.
  intros Hp [positive | <-] dual; [exact positive |]. specialize (dual ((level + 1) / p)).
  replace ((level + 1) / p * p - level) with 1 in dual by (field; lra).
  unfold coin_mgf in dual. pose proof (exp_ineq1_le 1). lra.
Qed.

Lemma kl_le_of_dual_interior p q level :
  0 < p < 1 -> 0 < q < 1 -> dual_le p q level -> kl_le p q level.
Proof.
  intros Hp Hq dual. specialize (dual (ln (p / q) + - ln ((1 - p) / (1 - q)))).
  replace (coin_mgf _ _) with (exp (- ln ((1 - p) / (1 - q)))) in dual.
  - apply le_of_exp_le in dual. unfold kl_le, kl_finite, binary_kl. lra.
  - unfold coin_mgf. rewrite exp_plus, exp_Ropp, !exp_ln by (apply Rdiv_lt_0_compat; lra).
    field. lra.
Qed.

Theorem kl_le_iff_dual p q level :
  0 <= p <= 1 -> kl_le p q level <-> 0 <= q <= 1 /\ dual_le p q level.
Proof.
  intros Hp. split.
  - intros (Hq & finite & small). split; [exact Hq |]. intros l.
    rewrite <- (exp_ln _ (coin_mgf_pos q l Hq)). apply exp_le_exp.
    pose proof (le_binary_kl p q l Hp Hq finite). lra.
  - intros [Hq dual]. pose proof (dual_le_flip _ _ _ dual) as flipped.
    destruct (Req_dec p 0) as [-> | above]; [now apply kl_le_of_dual_zero |].
    destruct (Req_dec (1 - p) 0) as [one | below].
    + apply kl_le_flip. rewrite one in *. apply kl_le_of_dual_zero; [lra | exact flipped].
    + pose proof (pos_of_dual_le p q level ltac:(lra) ltac:(lra) dual).
      pose proof (pos_of_dual_le (1 - p) (1 - q) level ltac:(lra) ltac:(lra) flipped).
      apply kl_le_of_dual_interior; [lra | lra | exact dual].
Qed.

Theorem pinsker p q :
  0 <= p <= 1 -> 0 <= q <= 1 -> kl_finite p q -> 2 * (p - q) ^ 2 <= binary_kl p q.
Proof.
  intros Hp Hq finite. pose proof (le_binary_kl p q (4 * (p - q)) Hp Hq finite).
  pose proof (ln_coin_mgf_le q (4 * (p - q)) Hq). lra.
Qed.

Lemma exp_le_coin_mgf p l : 0 <= p <= 1 -> exp (l * p) <= coin_mgf p l.
Proof.
  intros Hp. pose proof (exp_le_chord 0 1 l p Hp) as chord.
  rewrite Rmult_0_r, Rmult_1_r, exp_0 in chord. unfold coin_mgf. lra.
Qed.

Lemma kl_le_refl p level : 0 <= p <= 1 -> 0 <= level -> kl_le p p level.
Proof.
  intros Hp nonneg. apply kl_le_iff_dual; [exact Hp |]. split; [exact Hp |]. intros l.
  eapply Rle_trans, exp_le_coin_mgf, Hp. apply exp_le_exp. lra.
Qed.

(** * The divergence grows as its arguments move apart *)

Lemma binary_kl_flip p q : binary_kl (1 - p) (1 - q) = binary_kl p q.
Proof.
  unfold binary_kl. replace (1 - (1 - p)) with p by ring. replace (1 - (1 - q)) with q by ring.
  ring.
Qed.

Lemma binary_kl_same p : binary_kl p p = 0.
Proof.
  assert (zero : forall x, x * ln (x / x) = 0).
  { intros x. destruct (Req_dec x 0)
      as [-> | ?]; [| replace (x / x) with 1 by (now field); rewrite ln_1]; ring. }
  unfold binary_kl. rewrite !zero. ring.
Qed.

Lemma binary_kl_nonneg p q : 0 <= p <= q -> q < 1 -> 2 * (p - q) ^ 2 <= binary_kl p q.
Proof. intros. apply pinsker; unfold kl_finite; lra. Qed.

Lemma binary_kl_split p q r :
  0 <= p <= q -> q <= r < 1 -> binary_kl p q + binary_kl q r <= binary_kl p r.
Proof.
  intros first second. destruct (Req_dec p q) as [-> | apart]; [rewrite binary_kl_same; lra |].
  assert (quotient : forall x y, 0 <= x -> 0 < y -> x * ln (x / y) = x * ln x - x * ln y).
  { intros x y [? | <-] ?; [unfold Rdiv; rewrite ln_mult, ln_Rinv by auto with real |]; ring. }
  assert (rising : forall x y, 0 < x <= y -> ln x <= ln y).
  { intros x y [? [? | ->]]; [left; now apply ln_increasing | lra]. }
  unfold binary_kl. rewrite !quotient by lra.
  pose proof (rising q r ltac:(lra)). pose proof (rising (1 - r) (1 - q) ltac:(lra)). nra.
Qed.

Theorem binary_kl_nested a p q d :
  0 <= a <= p -> p <= q <= d -> d < 1 -> binary_kl p q + 2 * (q - d) ^ 2 <= binary_kl a d.
Proof.
  intros. pose proof (binary_kl_split a p d). pose proof (binary_kl_split p q d).
  pose proof (binary_kl_nonneg a p). pose proof (binary_kl_nonneg q d).
  pose proof (pow2_ge_0 (a - p)). lra.
Qed.

(** * The two inverses *)

Definition greatest (A : R -> Prop) (q : R) : Prop := A q /\ forall x, A x -> x <= q.
Definition least (A : R -> Prop) (q : R) : Prop := A q /\ forall x, A x -> q <= x.

Definition kl_upper (r level : R) : R := epsilon (inhabits 0) (greatest (fun q => kl_le r q level)).
Definition kl_lower (r level : R) : R := epsilon (inhabits 0) (least (fun q => kl_le r q level)).

Section Inverses.
Variables r level : R.
Hypotheses (risk : 0 <= r <= 1) (nonneg : 0 <= level).

(* The dual conditions are affine in [q], so they pass to the supremum. *)
Theorem kl_upper_greatest : greatest (fun q => kl_le r q level) (kl_upper r level).
Proof.
  unfold kl_upper. apply epsilon_spec. pose proof (kl_le_refl r level risk nonneg) as self.
  assert (le_one : is_upper_bound (fun q => kl_le r q level) 1) by now intros q [[]].
  destruct (completeness (fun q => kl_le r q level)) as [u [upper lowest]];
    [now exists 1 | now exists r |].
  pose proof (upper r self). pose proof (lowest 1 le_one).
  exists u. split; [| exact upper]. apply kl_le_iff_dual; [exact risk |]. split; [lra |]. intros l.
  assert (dual : forall q, kl_le r q level -> exp (l * r - level) <= 1 - q + q * exp l).
  { intros q Hq. now apply kl_le_iff_dual in Hq as [_ Hq]; [apply Hq |]. }
  unfold coin_mgf. destruct (Rle_lt_dec 1 (exp l)); [specialize (dual r self); nra |].
  set (limit := (1 - exp (l * r - level)) / (1 - exp l)).
  assert (limit * (1 - exp l) = 1 - exp (l * r - level)) by (unfold limit; field; lra).
  enough (u <= limit) by nra. apply lowest. intros q Hq%dual. nra.
Qed.

Lemma le_kl_upper : r <= kl_upper r level.
Proof. now apply kl_upper_greatest, kl_le_refl. Qed.

(* Otherwise a step towards 1 that adds less than the gap would stay within the level. *)
Theorem kl_upper_is_root : r < 1 -> kl_upper r level < 1 /\ binary_kl r (kl_upper r level) = level.
Proof.
  intros less. pose proof le_kl_upper as beyond.
  destruct kl_upper_greatest as [(range & [_ finite] & within) upper].
  set (u := kl_upper r level) in *. assert (u < 1) by lra. split; [easy |].
  destruct within as [gap |]; [exfalso | easy].
  set (d := level - binary_kl r u). set (q := 1 - (1 - u) * exp (- d)).
  assert (0 < d) by (unfold d; lra).
  assert (0 < exp (- d) < 1)
    by (split; [apply exp_pos | rewrite <- exp_0; apply exp_increasing; lra]).
  assert (u < q < 1) by (unfold q; nra).
  enough (q <= u) by lra. apply upper. repeat split; try lra.
  assert (r * ln (r / q) <= r * ln (r / u)).
  { destruct (Req_dec r 0) as [-> | ?]; [lra |]. apply Rmult_le_compat_l; [lra |]. left.
    apply ln_increasing; [apply Rdiv_lt_0_compat | apply Rmult_lt_compat_l, Rinv_lt_contravar]; nra.
    }
  unfold binary_kl at 1. replace ((1 - r) / (1 - q)) with ((1 - r) / (1 - u) * / exp (- d)).
  - rewrite <- exp_Ropp, ln_mult, ln_exp by (apply exp_pos || (apply Rdiv_lt_0_compat; lra)).
    assert (0 <= r * d) by nra. unfold d, binary_kl in *. lra.
  - unfold q. field. nra.
Qed.

Lemma abs_le_of_kl_le q : kl_le r q level -> Rabs (q - r) <= sqrt (level / 2).
Proof.
  intros (Hq & finite & small). rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt.
  pose proof (pinsker r q risk Hq finite). unfold Rsqr. lra.
Qed.

Theorem kl_upper_le_hoeffding : kl_upper r level <= r + sqrt (level / 2).
Proof. pose proof (abs_le_of_kl_le _ (proj1 kl_upper_greatest)). split_Rabs; lra. Qed.

End Inverses.

Theorem kl_lower_least r level :
  0 <= r <= 1 -> 0 <= level -> least (fun q => kl_le r q level) (kl_lower r level).
Proof.
  intros risk nonneg. unfold kl_lower. apply epsilon_spec. exists (1 - kl_upper (1 - r) level).
  destruct (kl_upper_greatest (1 - r) level) as [member upper]; [lra | exact nonneg |]. split.
  - apply kl_le_flip. now replace (1 - (1 - kl_upper (1 - r) level)) with (kl_upper (1 - r) level)
      by ring.
  - intros q Hq%kl_le_flip%upper. lra.
Qed.

Lemma kl_lower_mirror r level :
  0 <= r <= 1 -> 0 <= level -> kl_lower r level = 1 - kl_upper (1 - r) level.
Proof.
  intros risk nonneg. destruct (kl_lower_least r level risk nonneg) as [low%kl_le_flip least].
  destruct (kl_upper_greatest (1 - r) level) as [high greatest]; [lra | exact nonneg |].
  apply greatest in low. apply Rle_antisym; [apply least, kl_le_flip | lra].
  now replace (1 - (1 - kl_upper (1 - r) level)) with (kl_upper (1 - r) level) by ring.
Qed.

Lemma kl_lower_le r level : 0 <= r <= 1 -> 0 <= level -> kl_lower r level <= r.
Proof. intros risk nonneg. now apply kl_lower_least, kl_le_refl. Qed.

Theorem hoeffding_le_kl_lower r level :
  0 <= r <= 1 -> 0 <= level -> r - sqrt (level / 2) <= kl_lower r level.
Proof.
  intros risk nonneg.
  pose proof (abs_le_of_kl_le r level risk _ (proj1 (kl_lower_least r level risk nonneg))).
  split_Rabs; lra.
Qed.
