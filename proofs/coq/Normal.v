(* The standard normal distribution function and its inverse. *)

From Coq Require Import Reals Lra ClassicalEpsilon.
From Coquelicot Require Import Hierarchy Continuity Derive RInt RInt_analysis AutoDerive.
Local Open Scope R_scope.

Definition bell (t : R) : R := exp (- (t * t) / 2).

Definition area (x : R) : R := RInt bell 0 x.

Definition normal_cdf (x : R) : R := 1 / 2 + area x / sqrt (2 * PI).

Definition normal_quantile (p : R) : R := epsilon (inhabits 0) (fun x => normal_cdf x = p).

Lemma bell_continuous t : continuous bell t.
Proof. apply (ex_derive_continuous bell). unfold bell. now auto_derive. Qed.

Lemma bell_integrable a b : ex_RInt bell a b.
Proof. apply (ex_RInt_continuous bell). intros. apply bell_continuous. Qed.

Lemma area_derive x : is_derive area x (bell x).
Proof.
  apply (is_derive_RInt bell area 0); [| apply bell_continuous].
  apply filter_forall. intros y. apply (RInt_correct bell), bell_integrable.
Qed.

Lemma area_zero : area 0 = 0.
Proof. apply (RInt_point 0 bell). Qed.

Lemma constant_of_flat (f : R -> R) x : (forall y, is_derive f y 0) -> f x = f 0.
Proof.
  intros flat. destruct (MVT_gen f 0 x (fun _ => 0)) as (_ & _ & ?); [easy | | lra].
  intros y _. apply continuity_pt_filterlim, (ex_derive_continuous f). now exists 0.
Qed.

Ltac derive_area :=
  auto_derive; [repeat split; eexists;
    apply area_derive | rewrite !(is_derive_unique _ _ _ (area_derive _))].

Lemma area_opp x : area (- x) = - area x.
Proof.
  enough (area (- x) + area x = area (- 0) + area 0) by (rewrite Ropp_0, area_zero in *; lra).
  apply (constant_of_flat (fun x => area (- x) + area x)). intros y. derive_area.
  unfold bell. replace (- y * - y) with (y * y) by ring. ring.
Qed.

(** * The whole area is [sqrt (2 * PI)] *)

Definition wedge (x t : R) : R := exp (- (x * x * (1 + t * t)) / 2) / (1 + t * t).

(* What the square of the area up to [x] still lacks, halved. *)
Definition rest (x : R) : R := RInt (wedge x) 0 1.

Lemma wedge_continuous x t : continuous (wedge x) t.
Proof. apply (ex_derive_continuous (wedge x)). unfold wedge. auto_derive. nra. Qed.

Lemma wedge_integrable x : ex_RInt (wedge x) 0 1.
Proof. apply (ex_RInt_continuous (wedge x)). intros. apply wedge_continuous. Qed.

Lemma wedge_derive x t : is_derive (fun y => wedge y t) x (- bell x * (x * bell (x * t))).
Proof.
  unfold wedge, bell. auto_derive; [easy |].
  replace (- (x * x * (1 + t * t)) * / 2) with (- (x * x) / 2 + - (x * t * (x * t)) / 2) by field.
  rewrite exp_plus. field. nra.
Qed.

Lemma rest_derive x : is_derive rest x (- bell x * area x).
Proof.
  replace (- bell x * area x) with (RInt (fun t => Derive (fun y => wedge y t) x) 0 1).
  - apply (is_derive_RInt_param wedge).
    + apply filter_forall. intros y t _. eexists. apply wedge_derive.
    + intros t _. apply (continuity_2d_pt_ext (fun y t => - bell y * (y * bell (y * t)))).
      { intros. symmetry. apply is_derive_unique, wedge_derive. }
      assert (smooth : forall y, continuity_pt bell y)
        by (intros; apply continuity_pt_filterlim, bell_continuous).
      repeat first [ apply continuity_2d_pt_mult | apply continuity_2d_pt_opp |
        apply continuity_2d_pt_id1
                   | apply continuity_2d_pt_id2 | apply (continuity_1d_2d_pt_comp bell);
                     [apply smooth |] ].
    + apply filter_forall, wedge_integrable.
  - apply is_RInt_unique. apply (is_RInt_ext (fun t => - bell x * (x * bell (x * t)))).
    { intros. symmetry. apply is_derive_unique, wedge_derive. }
    replace (- bell x * area x) with (- bell x * area (x * 1) - - bell x * area (x * 0))
      by (rewrite Rmult_1_r, Rmult_0_r, area_zero; ring).
    apply (is_RInt_derive (fun t => - bell x * area (x * t))); intros t _; [derive_area; ring |].
    apply (ex_derive_continuous (fun t => - bell x * (x * bell (x * t)))). unfold bell.
    now auto_derive.
Qed.

Lemma rest_zero : rest 0 = PI / 4.
Proof.
  apply is_RInt_unique. replace (PI / 4) with (atan 1 - atan 0) by (rewrite atan_1, atan_0; ring).
  apply (is_RInt_derive atan); intros t _; [| apply wedge_continuous].
  auto_derive; [easy |]. unfold wedge. replace (- _ / 2) with 0 by field. rewrite exp_0. field. nra.
Qed.

Lemma area_squared x : area x * area x + 2 * rest x = PI / 2.
Proof.
  rewrite (constant_of_flat (fun x => area x * area x + 2 * rest x)), area_zero, rest_zero;
    [field |].
  intros y. auto_derive.
  { repeat split; eexists; [apply area_derive .. | apply rest_derive]. }
  rewrite (is_derive_unique _ _ _ (area_derive _)), (is_derive_unique _ _ _ (rest_derive _)). ring.
Qed.

Lemma rest_range x : 0 < rest x <= bell x.
Proof.
  split.
  - apply RInt_gt_0; [lra | | intros; apply wedge_continuous].
    intros t _. apply Rdiv_lt_0_compat; [apply exp_pos | nra].
  - replace (bell x) with (RInt (fun _ => bell x) 0 1) by (rewrite RInt_const; cbn; ring).
    apply RInt_le; [lra | apply wedge_integrable | apply ex_RInt_const |]. intros t _.
    apply (Rmult_le_reg_r (1 + t * t)); [nra |]. unfold wedge, Rdiv at 1.
    rewrite Rmult_assoc, Rinv_l by nra.
    apply Rmult_le_compat; [left; apply exp_pos | lra | | nra].
    apply Rnot_lt_le. intros less%exp_lt_inv. nra.
Qed.

(** * A series for the area, by repeated integration by parts *)

Fixpoint even_term (x : R) (m : nat) : R :=
  match m with O => 1 | S j => x * (x * even_term x j / (2 * INR j + 1)) end.

Fixpoint odd_sum (x : R) (m : nat) : R :=
  match m with O => 0 | S j => odd_sum x j + x * even_term x j / (2 * INR j + 1) end.

Lemma even_term_power m : exists c, 0 <= c /\ forall x, even_term x m = c * (x * x) ^ m.
Proof.
  induction m as [| m (c & ? & same)]; [exists 1; simpl; split; intros; lra |].
  pose proof (pos_INR m).
  exists (c / (2 * INR m + 1)). split; [apply Rle_mult_inv_pos; lra |]. intros x. simpl.
  rewrite same. field. lra.
Qed.

Lemma odd_sum_derive m x :
  is_derive (fun y => area y - bell y * odd_sum y m) x (bell x * even_term x m).
Proof.
  induction m as [| m IH].
  { simpl. rewrite Rmult_1_r. apply (is_derive_ext area), area_derive. intros y. simpl. ring. }
  destruct (even_term_power m) as (c & _ & same). pose proof (pos_INR m).
  apply (is_derive_ext (fun y =>
    area y - bell y * odd_sum y m - bell y * (c * y ^ S (2 * m) / (2 * INR m + 1)))).
  { intros y. cbn [odd_sum]. rewrite same, <- tech_pow_Rmult, pow_sqr. cbn. field. lra. }
  replace (bell x * _) with
    (bell x * even_term x m - (bell x * even_term x m - bell x * even_term x (S m))) by ring.
  apply (is_derive_minus _ _ x _ _ IH). cbn [even_term]. rewrite same, <- pow_sqr.
  replace (2 * INR m + 1) with (INR (S (2 * m))) by (rewrite S_INR, mult_INR; simpl; ring).
  generalize (2 * m)%nat. intros k. pose proof (not_0_INR (S k) ltac:(easy)) as nonzero.
  unfold bell. auto_derive; [easy |]. cbn [INR] in *. unfold Rdiv. field. exact nonzero.
Qed.

Theorem area_series x m :
  exists part, 0 <= part <= 1 /\ area x = bell x * odd_sum x m + part * (x * even_term x m).
Proof.
  destruct (MVT_gen (fun y => area y - bell y * odd_sum y m) 0 x (fun y => bell y * even_term y m))
    as (y & between & slope).
  { intros. apply odd_sum_derive. }
  { intros y _. apply continuity_pt_filterlim,
      (ex_derive_continuous (fun y => area y - bell y * odd_sum y m)).
    eexists. apply odd_sum_derive. }
  assert (odd_sum 0 m = 0) as zero by (clear; induction m; simpl; lra).
  rewrite area_zero, zero in slope.
  assert (range : 0 <= bell y * even_term y m <= even_term x m).
  { destruct (even_term_power m) as (c & ? & same). rewrite !same.
    assert (0 <= y * y <= x * x) by (revert between; unfold Rmin, Rmax; destruct Rle_dec; nra).
    assert (0 <= c * (y * y) ^ m <= c * (x * x) ^ m).
    { split; [apply Rmult_le_pos, pow_le | apply Rmult_le_compat_l, pow_incr]; easy. }
    assert (0 < bell y <= 1); [| nra].
    split; [apply exp_pos | rewrite <- exp_0; apply Rnot_lt_le; intros ?%exp_lt_inv; lra]. }
  destruct (Req_dec (even_term x m) 0)
    as [none | some]; [exists 0; replace (bell y * _) with 0 in slope; lra |].
  set (part := bell y * even_term y m / even_term x m).
  assert (same : bell y * even_term y m = part * even_term x m) by (unfold part; now field).
  exists part. rewrite same in *. split; [nra | lra].
Qed.

(** * The distribution function *)

Lemma root_two_pi : 1 <= sqrt (2 * PI) /\ sqrt (2 * PI) * sqrt (2 * PI) = 2 * PI.
Proof.
  pose proof PI2_3_2. split; [rewrite <- sqrt_1 at 1; apply sqrt_le_1_alt | apply sqrt_sqrt]; lra.
Qed.

Theorem normal_cdf_derive x : is_derive normal_cdf x (bell x / sqrt (2 * PI)).
Proof. pose proof root_two_pi. unfold normal_cdf. derive_area. field. lra. Qed.

Theorem normal_cdf_increasing x y : x < y -> normal_cdf x < normal_cdf y.
Proof.
  intros less. destruct (MVT_cor2 normal_cdf (fun x => bell x / sqrt (2 * PI)) x y less)
    as (z & ? & _).
  - intros z _. apply is_derive_Reals, normal_cdf_derive.
  - enough (0 < bell z / sqrt (2 * PI)) by nra. pose proof root_two_pi.
    apply Rdiv_lt_0_compat; [apply exp_pos | lra].
Qed.

Theorem normal_cdf_opp x : normal_cdf (- x) = 1 - normal_cdf x.
Proof. unfold normal_cdf. rewrite area_opp. unfold Rdiv. lra. Qed.

Lemma normal_cdf_variance x : PI * (normal_cdf x * (1 - normal_cdf x)) = rest x.
Proof.
  destruct root_two_pi as [? square]. pose proof (area_squared x).
  apply (Rmult_eq_reg_l 2); [| lra]. rewrite <- Rmult_assoc, <- square. unfold normal_cdf.
  set (s := sqrt (2 * PI)) in *. transitivity (s * s / 4 - area x * area x); [field |]; lra.
Qed.

Theorem normal_cdf_range x : 0 < normal_cdf x < 1.
Proof.
  pose proof (normal_cdf_variance x). pose proof (rest_range x). pose proof PI_RGT_0.
  assert (0 < normal_cdf x * (1 - normal_cdf x)) by nra. nra.
Qed.

Theorem normal_cdf_tail x : 0 <= x -> normal_cdf (- x) <= bell x.
Proof.
  intros nonneg. pose proof (normal_cdf_variance x). pose proof (rest_range x). pose proof PI2_3_2.
  pose proof (normal_cdf_range x). assert (1 / 2 <= normal_cdf x).
  { pose proof (normal_cdf_opp x). destruct nonneg as [| <-]; [| rewrite Ropp_0 in *; lra].
    pose proof (normal_cdf_increasing (- x) x). lra. }
  rewrite normal_cdf_opp. assert (1 <= PI * normal_cdf x) by nra. nra.
Qed.

Theorem normal_quantile_is_root p : 0 < p < 1 -> normal_cdf (normal_quantile p) = p.
Proof.
  intros range. apply (epsilon_spec _ (fun x => normal_cdf x = p)).
  assert (small : forall q, 0 < q < 1 -> exists x, normal_cdf x <= q).
  { intros q Hq. assert (ln q < 0) by (rewrite <- ln_1; apply ln_increasing; lra).
    exists (- sqrt (-2 * ln q)). apply (Rle_trans _ _ _ (normal_cdf_tail _ (sqrt_pos _))).
    unfold bell. rewrite sqrt_sqrt by lra. replace (_ / 2) with (ln q) by field.
    rewrite exp_ln; lra. }
  destruct (small p range) as [a low], (small (1 - p)) as [b high]; [lra |].
  pose proof (normal_cdf_opp b).
  destruct (IVT_gen normal_cdf a (- b) p) as (x & _ & root); [| | eauto].
  - intros x. apply continuity_pt_filterlim, (ex_derive_continuous normal_cdf). eexists.
    apply normal_cdf_derive.
  - rewrite Rmin_left, Rmax_right; lra.
Qed.

Lemma normal_cdf_le x y : normal_cdf x <= normal_cdf y <-> x <= y.
Proof.
  pose proof (normal_cdf_increasing x y). pose proof (normal_cdf_increasing y x).
  destruct (Req_dec x y) as [-> |]; lra.
Qed.

(* The inverse is continuous, and its difference quotients are the reciprocals of [normal_cdf]'s. *)
Theorem normal_quantile_derive p d : 0 < p < 1 ->
  derivable_pt_lim normal_cdf (normal_quantile p) d -> d <> 0 ->
  derivable_pt_lim normal_quantile p (/ d).
Proof.
  intros range slope nonzero eps positive. pose proof (normal_quantile_is_root p range) as root.
  set (x := normal_quantile p) in *.
  assert (inverse : continuity_pt Rinv d) by (apply (continuity_pt_inv id); [reg | easy]).
  destruct (proj1 (continuity_pt_locally _ _) inverse (mkposreal eps positive)) as [near close].
  destruct (slope near (cond_pos near)) as [[r ?] small]. simpl in *.
  pose proof (normal_cdf_increasing (x - r) x). pose proof (normal_cdf_increasing x (x + r)).
  assert (room : 0 < Rmin (p - normal_cdf (x - r)) (normal_cdf (x + r) - p))
    by (apply Rmin_pos; lra).
  exists (mkposreal _ room). intros h moved [?%Rabs_def2 ?%Rabs_def2]%Rmin_Rgt.
  pose proof (normal_cdf_range (x - r)). pose proof (normal_cdf_range (x + r)).
  assert (next : normal_cdf (normal_quantile (p + h)) = p + h).
  { apply normal_quantile_is_root. split_Rabs; lra. }
  set (y := normal_quantile (p + h)) in *.
  assert (y - x <> 0) by (intros same; replace y with x in next; lra).
  replace ((y - x) / h) with (/ ((normal_cdf (x + (y - x)) - normal_cdf x) / (y - x)))
    by (rewrite Rplus_minus, next, root; field; lra).
  apply close, small; [easy |].
  pose proof (normal_cdf_le y (x - r)). pose proof (normal_cdf_le (x + r) y). apply Rabs_def1; lra.
Qed.
