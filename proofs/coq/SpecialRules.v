(* One theorem for each row of special.table, stated as those of Rules.v are. *)

From Coq Require Import Reals Lra Lia.
From Exact Require Import Finite Ranges Vocabulary Sorts.
From Exact Require Bentkus Bernstein.
Local Open Scope R_scope.

Ltac naturals :=
  repeat match goal with
         | H : whole ?x |- _ => is_var x; destruct (whole_nonneg x H) as [? ->]; [lra | clear H]
         end.

(** * Factorials and binomial coefficients *)

Theorem factorial_zero (n : R) : whole n -> n = 0 -> factorial n = 1.
Proof. intros _ ->. exact (factorial_INR 0). Qed.

Theorem factorial_succ (m n : R) :
  whole m -> whole n -> m >= 0 -> n = m + 1 -> factorial n = n * factorial m /\ factorial m >= 1.
Proof.
  intros Hm _ nonneg ->. naturals. rewrite <- S_INR, !factorial_INR, <- mult_INR.
  split; [easy | apply Rle_ge, (le_INR 1), lt_O_fact].
Qed.

Theorem choose_eq (n k : R) :
  whole n -> whole k -> 0 <= k -> k <= n ->
  choose n k = factorial n / (factorial k * factorial (n - k)).
Proof.
  intros Hn Hk nonneg within. naturals. apply INR_le in within.
  now rewrite <- minus_INR, choose_INR, !factorial_INR, pascal_C.
Qed.

Theorem choose_eq_zero (n k : R) : whole n -> whole k -> n >= 0 -> k < 0 \/ k > n -> choose n k = 0.
Proof.
  intros Hn Hk nonneg [negative | beyond]; [unfold choose; destruct Rle_dec; lra |].
  naturals. now rewrite choose_INR, pascal_beyond by now apply INR_lt.
Qed.

Theorem binomial_theorem (n x y : R) : whole n -> n >= 0 ->
  sum (range 0 n) (fun i => choose n i * power x i * power y (n - i)) = power (x + y) n.
Proof.
  intros Hn nonneg. naturals. now rewrite sum_binomial_terms, binomial_expansion, power_INR.
Qed.

(** * The divergence and its inverses *)

Theorem binary_kl_eq (p q : R) : 0 < p -> p < 1 -> 0 < q -> q < 1 ->
  binary_kl p q = p * ln (p / q) + (1 - p) * ln ((1 - p) / (1 - q)).
Proof. reflexivity. Qed.

Theorem binary_kl_zero (p q : R) : p = 0 -> 0 <= q -> q < 1 -> binary_kl p q = - ln (1 - q).
Proof.
  intros -> _ less. unfold binary_kl. replace ((1 - 0) / (1 - q)) with (/ (1 - q)) by (field; lra).
  rewrite ln_Rinv; lra.
Qed.

Theorem binary_kl_one (p q : R) : p = 1 -> 0 < q -> q <= 1 -> binary_kl p q = - ln q.
Proof.
  intros -> positive _. unfold binary_kl. replace (1 / q) with (/ q) by (field; lra).
  rewrite ln_Rinv; lra.
Qed.

Theorem kl_upper_range (r level : R) : 0 <= r -> r <= 1 -> level >= 0 -> r <= kl_upper r level <= 1.
Proof. intros. split; [apply le_kl_upper | apply kl_upper_greatest]; lra. Qed.

Theorem kl_upper_root (r level : R) :
  0 <= r -> r < 1 -> level >= 0 -> kl_upper r level < 1 /\ binary_kl r (kl_upper r level) = level.
Proof. intros. apply kl_upper_is_root; lra. Qed.

Theorem kl_lower_eq (r level : R) :
  0 <= r -> r <= 1 -> level >= 0 -> kl_lower r level = 1 - kl_upper (1 - r) level.
Proof. intros. apply kl_lower_mirror; lra. Qed.

(** * The binomial distribution and its inverses *)

Theorem binomial_cdf_eq (k n p : R) : whole k -> whole n ->
  n >= 1 -> 0 <= k -> k <= n -> 0 <= p -> p <= 1 ->
  binomial_cdf k n p = sum (range 0 k) (fun i => choose n i * power p i * power (1 - p) (n - i)).
Proof. reflexivity. Qed.

Theorem binomial_cdf_lt (k n p q : R) :
  whole k -> whole n -> 0 <= k -> k < n -> 0 <= p -> p < q -> q <= 1 ->
  binomial_cdf k n q < binomial_cdf k n p.
Proof.
  intros Hk Hn nonneg less ? ? ?. naturals. apply INR_lt in less.
  rewrite !binomial_cdf_fewer by lia. now apply fewer_decreasing.
Qed.

Theorem binomial_law (Omega : Space) (k n p : R) (X : R -> Omega -> R) :
  whole k -> whole n -> n >= 1 -> 0 <= k -> k <= n -> independent (range 1 n) X ->
  (forall w i, whole i -> ~ (1 <= i <= n) \/ X i w = 0 \/ X i w = 1) ->
  (forall i, whole i -> ~ (1 <= i <= n) \/ P (fun w => X i w = 1) = p) ->
  P (fun w => walk X n w <= k) = binomial_cdf k n p.
Proof.
  intros Hk Hn _ nonneg within HX coins bias. naturals.
  rewrite binomial_cdf_fewer by now apply INR_le.
  destruct (coins_fewer X p _ HX) as [_ <-]; [| apply P_ext; intros w; rewrite S_INR; lra].
  intros i Hi. split; [intros w; exact (guarded (T := integers) (coins w) i Hi) |].
  exact (guarded (T := integers) bias i Hi).
Qed.

Theorem binomial_upper_root (k n alpha : R) :
  whole k -> whole n -> 0 <= k -> k < n -> 0 < alpha -> alpha < 1 ->
  0 < binomial_upper k n alpha /\ binomial_upper k n alpha < 1 /\
  binomial_cdf k n (binomial_upper k n alpha) = alpha.
Proof. intros. naturals. apply and_assoc, binomial_upper_is_root; [now apply INR_lt | easy]. Qed.

Theorem binomial_upper_all (k n alpha : R) :
  whole k -> whole n -> n >= 1 -> k = n -> 0 < alpha -> alpha < 1 -> binomial_upper k n alpha = 1.
Proof. intros. unfold binomial_upper. now destruct Req_EM_T. Qed.

Theorem binomial_lower_eq (k n alpha : R) :
  whole k -> whole n -> n >= 1 -> 0 <= k -> k <= n -> 0 < alpha -> alpha < 1 ->
  binomial_lower k n alpha = 1 - binomial_upper (n - k) n alpha.
Proof. reflexivity. Qed.

(** * Two published bounds *)

Theorem bentkus (Omega : Space) (X : Omega -> R) (n m k : R) :
  whole n -> whole k -> sample X n 0 1 m -> 0 <= k -> k <= n ->
  P (fun w => n * X w <= k) <= exp 1 * binomial_cdf k n m.
Proof.
  intros _ Hk (size & -> & HX) nonneg within. naturals. apply INR_le in within.
  rewrite binomial_cdf_fewer by easy. now apply Bentkus.bentkus.
Qed.

Theorem maurer_pontil (Omega : Space) (n m v alpha : R) (X : R -> Omega -> R) (M V : Omega -> R) :
  whole n -> n >= 2 -> 0 < alpha -> alpha < 1 -> independent (range 1 n) X ->
  (forall w i, whole i -> ~ (1 <= i <= n) \/ 0 <= X i w <= 1) ->
  (forall i, whole i -> ~ (1 <= i <= n) \/ E (X i) = m) ->
  (forall i, whole i -> ~ (1 <= i <= n) \/ E (fun w => power (X i w - E (X i)) 2) = v) ->
  (forall w, M w = sum (range 1 n) (fun i => X i w) / n) ->
  (forall w, V w = sum (range 1 n) (fun i => power (X i w - M w) 2) / (n - 1)) ->
  P (fun w => m > M w + sqrt (2 * V w * ln (2 / alpha) / n) + 7 * ln (2 / alpha) / (3 * (n - 1)))
    <= alpha.
Proof.
  intros Hn two positive small HX ranges means variances HM HV.
  pose proof (finite_members _ (range_summable 1 n _ (whole_IZR 1) Hn)) as listed.
  set (l := members _) in listed.
  pose proof (fun f => proj2 (sums_to_list _ f l listed)) as totals.
  assert (size : Bernstein.size l = n).
  { unfold Bernstein.size. rewrite <- totals, range_sum_const by (auto using whole_IZR || lra).
    ring. }
  assert (ratio : 1 < 2 / alpha) by (apply (Rmult_lt_reg_r alpha); [| field_simplify]; lra).
  eapply Rle_trans; [| eapply Rle_trans;
    [apply (Bernstein.maurer_pontil _ X m v HX) with (l := l) (level := ln (2 / alpha)) |]].
  - apply P_mono. intros w. rewrite Bernstein.variance_centred, size, HV, HM, !totals by lra.
    now rewrite (total_congr (fun i => power _ 2) _ l (fun _ _ => power_two _)).
  - intros k w. apply (guarded (T := integers) (ranges w)).
  - intros k Hk.
    rewrite <- (guarded (T := integers) variances k Hk), (guarded (T := integers) means k Hk).
    split; [easy |]. apply f_equal, FunctionalExtensionality.functional_extensionality. intros.
    now rewrite power_two.
  - split; apply listed.
  - lra.
  - rewrite <- ln_1. apply ln_increasing; lra.
  - rewrite exp_Ropp, exp_ln by lra. right. field. lra.
Qed.

(** * The normal distribution *)

Theorem normal_cdf_neg (x : R) : normal_cdf (- x) = 1 - normal_cdf x /\ normal_cdf x > 0.
Proof. split; [apply normal_cdf_opp | apply normal_cdf_range]. Qed.

Theorem normal_cdf_quantile (p : R) : 0 < p -> p < 1 -> normal_cdf (normal_quantile p) = p.
Proof. intros. now apply normal_quantile_is_root. Qed.
