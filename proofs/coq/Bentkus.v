(* Bentkus's inequality: a lower tail of a sample in [0, 1] is at most [e] times the binomial one.

   The binomial sum has the greatest expected shortfall below any level, and since its distribution
   function is log-concave, that shortfall lies under an exponential. *)

From Coq Require Import Reals Lra Lia.
From Exact Require Import Arithmetic Hoeffding Measurability Integral Moments Binomial.
Local Open Scope R_scope.

Section Shortfall.
Variable p : R.
Hypothesis bias : 0 <= p <= 1.

(* The expectation of the positive part of [h - B], for [B] binomial. *)
Fixpoint shortfall (n : nat) (h : R) : R :=
  match n with O => pos_part h | S m => p * shortfall m (h - 1) + (1 - p) * shortfall m h end.

Lemma shortfall_nonpos n : forall h, h <= 0 -> shortfall n h = 0.
Proof. induction n as [| n IH]; intros h ?; simpl; [now apply Rmax_right | rewrite !IH; lra]. Qed.

Lemma shortfall_step n : forall j t, 0 <= t <= 1 ->
  shortfall n (INR j + t) = shortfall n (INR j) + t * fewer n (S j) p.
Proof.
  induction n as [| n IH]; intros j t range; cbn [shortfall].
  - pose proof (pos_INR j). unfold pos_part. rewrite fewer_no_trials, !Rmax_left; lra.
  - rewrite fewer_succ, IH by easy. destruct j as [| j].
    + rewrite !(shortfall_nonpos n (_ - 1)) by (simpl; lra). change (fewer n 0 p) with 0. ring.
    + rewrite S_INR. replace (INR j + 1 + t - 1) with (INR j + t) by ring.
      replace (INR j + 1 - 1) with (INR j) by ring. rewrite IH by easy. ring.
Qed.

Lemma fewer_rising n k : 0 <= fewer n k p <= fewer n (S k) p.
Proof.
  pose proof (fun j => binomial_term_nonneg n j p bias) as terms.
  split; [induction k; [apply Rle_refl |] |]; rewrite fewer_next; specialize (terms k); lra.
Qed.

Lemma fewer_log_concave n : forall i j, (i <= j)%nat ->
  fewer n i p * fewer n (S j) p <= fewer n (S i) p * fewer n j p.
Proof.
  assert (none : forall m j, fewer m 0 p * fewer m (S j) p <= fewer m 1 p * fewer m j p).
  { intros m j. change (fewer m 0 p) with 0. generalize (fewer_rising m 1) (fewer_rising m j).
    nra. }
  induction n as [| n IH]; intros [| i] j order; try apply none; (destruct j as [| j]; [lia |]).
  - rewrite !fewer_no_trials. lra.
  - destruct (Nat.eq_dec i j) as [-> | apart]; [lra |]. rewrite !fewer_succ.
    pose proof (Rmult_le_compat_l (p * p) _ _ ltac:(nra) (IH i j ltac:(lia))).
    pose proof (Rmult_le_compat_l (p * (1 - p)) _ _ ltac:(nra) (IH i (S j) ltac:(lia))).
    pose proof (Rmult_le_compat_l (p * (1 - p)) _ _ ltac:(nra) (IH (S i) j ltac:(lia))).
    pose proof (Rmult_le_compat_l ((1 - p) * (1 - p)) _ _ ltac:(nra) (IH (S i) (S j) order)). lra.
Qed.

(* A log-concave function lies under the exponential through two neighbouring values. *)
Lemma fewer_le_exp n k l : 0 < fewer n (S k) p -> fewer n (S (S k)) p = exp l * fewer n (S k) p ->
  forall j, fewer n (S j) p <= fewer n (S k) p * exp (l * (INR j - INR k)).
Proof.
  intros positive ratio. pose proof (exp_pos l). set (c := fewer n (S k) p) in *.
  assert (next : forall j, exp (l * (INR (S j) - INR k)) = exp l * exp (l * (INR j - INR k))).
  { intros j. rewrite <- exp_plus, S_INR. f_equal. ring. }
  assert (here : fewer n (S k) p <= c * exp (l * (INR k - INR k))).
  { rewrite Rminus_diag_eq, Rmult_0_r, exp_0 by easy. unfold c. lra. }
  intros j. destruct (Nat.le_ge_cases k j) as [later | earlier].
  - induction later as [| j later IH]; [easy |]. rewrite next.
    pose proof (fewer_log_concave n (S k) (S j) ltac:(lia)) as concave. rewrite ratio in concave.
    fold c in concave. assert (fewer n (S (S j)) p <= exp l * fewer n (S j) p); nra.
  - remember (k - j)%nat as gap eqn:distance. revert j earlier distance.
    induction gap as [| gap IH]; intros j ? ?; [now replace j with k by lia |].
    specialize (IH (S j) ltac:(lia) ltac:(lia)). rewrite next in IH.
    pose proof (fewer_log_concave n (S j) (S k) ltac:(lia)) as concave. rewrite ratio in concave.
    fold c in concave. assert (exp l * fewer n (S j) p <= fewer n (S (S j)) p); nra.
Qed.

Lemma shortfall_le_exp n c l x : 0 < l -> 0 <= c ->
  (forall j, fewer n (S j) p <= c * exp (l * (INR j - x))) ->
  forall h, l * shortfall n h <= c * exp (l * (h - x)).
Proof.
  intros rate nonneg under.
  assert (step : forall j t, 0 <= t <= 1 -> l * shortfall n (INR j) <= c * exp (l * (INR j - x)) ->
                 l * shortfall n (INR j + t) <= c * exp (l * (INR j + t - x))).
  { intros j t range start. rewrite shortfall_step by easy.
    replace (l * (INR j + t - x)) with (l * (INR j - x) + l * t) by ring. rewrite exp_plus.
    pose proof (exp_pos (l * (INR j - x))).
    pose proof (Rmult_le_compat_l (l * t) _ _ ltac:(nra) (under j)).
    pose proof (Rmult_le_compat_l (c * exp (l * (INR j - x))) _ _ ltac:(nra)
      (exp_ineq1_le (l * t))). lra. }
  intros h. destruct (Sums.exists_INR_gt h) as [j within%Rlt_le]. revert h within.
  induction j as [| j IH]; intros h within.
  - rewrite shortfall_nonpos by easy. pose proof (exp_pos (l * (h - x))). nra.
  - rewrite S_INR in within. destruct (Rle_dec h (INR j)); [auto |].
    rewrite <- (Rplus_minus (INR j) h). apply step; [lra | apply IH, Rle_refl].
Qed.

Lemma exists_level n k : (k < n)%nat -> 0 < p < 1 ->
  exists d, 0 < d /\ shortfall n (INR k + d) <= d * (exp 1 * fewer n (S k) p).
Proof.
  intros less inner. set (c := fewer n (S k) p).
  assert (terms : forall j, (j <= n)%nat -> 0 < binomial_term n p (1 - p) j).
  { intros j ?. now apply binomial_term_pos. }
  assert (0 < c < fewer n (S (S k)) p).
  { unfold c. rewrite !fewer_next.
    generalize (fewer_rising n k) (terms k ltac:(lia)) (terms _ less). lra. }
  set (ratio := fewer n (S (S k)) p / c).
  assert (same : fewer n (S (S k)) p = ratio * c) by (unfold ratio; field; lra).
  assert (1 < ratio) by nra. rewrite <- (exp_ln ratio) in same by lra.
  assert (rate : 0 < ln ratio) by (rewrite <- ln_1; apply ln_increasing; lra).
  exists (/ ln ratio). split; [auto with real |]. apply (Rmult_le_reg_l _ _ _ rate).
  eapply Rle_trans; [apply (shortfall_le_exp n c _ (INR k) rate); [lra | now apply fewer_le_exp] |].
  replace (ln ratio * (INR k + / ln ratio - INR k)) with 1 by (field; lra). right. field. lra.
Qed.

End Shortfall.

Section Bentkus.
Context {Omega : Space}.

Lemma weighted_shortfall (Z : nat -> Omega -> R) m n :
  (forall i, (i < n)%nat -> observation (Z i) 0 1 m) ->
  forall W q h, (forall w, 0 <= W w) -> weighted Z n W q ->
  integrable (fun w => W w * pos_part (h - sum_below n (fun i => Z i w))) /\
  E (fun w => W w * pos_part (h - sum_below n (fun i => Z i w))) <= q * shortfall m n h.
Proof.
  induction n as [| n IH]; intros each W q h nonneg HW.
  - simpl. rewrite Rminus_0_r, (Rmult_comm q).
    destruct (expects_congr (fun w =>
      W w * pos_part h) _ _ (expects_scale (pos_part h) _ _ (weighted_none Z W q HW)))
      as [? ->]; [intros; ring | split; [easy | lra]].
  - pose proof (fun i early => observation_bounded _ _ _ _ (each i early)) as bounded.
    destruct (each n) as [_ range mean]; [lia |]. assert (last := bounded n ltac:(lia)).
    pose proof (expects_bounded _ last) as heads. rewrite mean in heads.
    assert (tails : expects (fun w => 1 - Z n w) (1 + -1 * m)).
    { apply (expects_add_mul _ _ _ _ _ _ (expects_const 1) heads). intros; ring. }
    assert (rest : bounded_variable (fun w => 1 - Z n w)).
    { apply (bounded_of_range _ 0 1); [apply tails | intros w; specialize (range w); lra]. }
    pose proof (weighted_step Z n W q (fun x => x) bounded HW ltac:(reg) last) as up.
    pose proof (weighted_step Z n W q (fun x => 1 - x) bounded HW ltac:(reg) rest) as down.
    apply (IH ltac:(auto) _ _ (h - 1)) in up as [up%expects_self upper];
      [| intros w; generalize (nonneg w) (range w); nra].
    apply (IH ltac:(auto) _ _ h) in down as [down%expects_self lower];
      [| intros w; generalize (nonneg w) (range w); nra].
    rewrite (proj2 heads : E (fun w => Z n w) = m) in upper. rewrite (proj2 tails) in lower.
    edestruct (dominated (fun w => W w * pos_part (h - sum_below (S n) (fun i => Z i w))))
      as [? small];
      [| exact (expects_add _ _ _ _ up down) | | split; [easy | cbn [shortfall]; lra]].
    + apply random_mul, random_parts, random_sub, random_sum_below;
        [apply HW | apply random_const | apply bounded].
    + intros w. cbn [sum_below]. set (s := sum_below n _). specialize (range w).
      specialize (nonneg w).
      enough (0 <= pos_part (h - (s + Z n w))
        <= Z n w * pos_part (h - 1 - s) + (1 - Z n w) * pos_part (h - s)) by nra.
      unfold pos_part, Rmax. repeat destruct Rle_dec; nra.
Qed.

Theorem bentkus (X : Omega -> R) n m k : sample X n 0 1 m -> (k <= n)%nat ->
  P (fun w => INR n * X w <= INR k) <= exp 1 * fewer n (S k) m.
Proof.
  intros HX within. pose proof (sample_size_pos _ _ _ _ _ HX) as size.
  pose proof (proj2 (sample_parameters _ _ _ _ _ HX)) as bias.
  assert (HA : event (fun w => INR n * X w <= INR k)).
  { apply random_mul; [apply random_const | exact (random_sample _ _ _ _ _ HX)]. }
  assert (markov : forall d, 0 < d ->
  d * P (fun w => INR n * X w <= INR k) <= shortfall m n (INR k + d)).
  { intros d positive. destruct HX as (_ & Z & rule & each & mean).
    destruct (weighted_shortfall Z m n each _ _ (INR k + d) (fun _ =>
      Rle_0_1) (weighted_start Z 0 1 m n each rule))
      as [finite%expects_self small].
    rewrite Rmult_1_l in small. eapply Rle_trans, small.
    apply (expects_le _ _ _ _ (expects_scale d _ _ (expects_indicator _ HA)) finite). intros w.
    replace (sum_below n _) with (INR n * X w) by (rewrite mean; field; lra).
    unfold pos_part, Rmax. destruct Rle_dec; split_indicators; lra. }
  pose proof (exp_ineq1_le 1). pose proof (P_le_one (fun w => INR n * X w <= INR k)).
  destruct (Nat.eq_dec k n) as [-> | less].
  { unfold fewer. rewrite binomial_expansion, Rplus_minus, pow1. lra. }
  destruct (Req_dec m 0) as [-> | ?]; [rewrite (proj1 (fewer_ends n k)); lra |].
  destruct (Req_dec m 1) as [-> | ?].
  - assert (certain : forall j h, h <= INR j -> shortfall 1 j h = 0).
    { induction j as [| j IH]; intros h; [apply Rmax_right |]. rewrite S_INR. intros. simpl.
      rewrite IH; lra. }
    specialize (markov 1 Rlt_0_1).
    rewrite certain in markov by (rewrite <- S_INR; apply le_INR; lia).
    rewrite (proj2 (fewer_ends n (S k))) by lia. lra.
  - destruct (exists_level m bias n k) as (d & positive & ?); [lia | lra |].
    apply (Rmult_le_reg_l d _ _ positive). specialize (markov d positive). lra.
Qed.

End Bentkus.
