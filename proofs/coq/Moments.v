(* Independent observations make a sample; and the mean, the variance and the moment generating
   function of a sample, which rest only on its product rule for intervals. *)

From Coq Require Import Reals Lra Lia ClassicalEpsilon.
From Exact Require Import Arithmetic Hoeffding Sums Ranges Integral Independence.
Local Open Scope R_scope.

Lemma sum_range_below n f : sum (range 1 (INR n)) f = sum_below n (fun i => f (INR (S i))).
Proof.
  induction n as [| n IH]; [apply sums_to_range_empty; simpl; lra |].
  cbn [sum_below]. rewrite <- IH, S_INR, (Rplus_comm (sum _ _)). pose proof (pos_INR n).
  apply sums_to_range_succ; auto using range_summable, whole_INR, whole_IZR. lra.
Qed.

Lemma range_below n i : (i < n)%nat -> range 1 (INR n) (INR (S i)).
Proof. intros early. split; [apply whole_INR | split; [apply (le_INR 1) | apply le_INR]; lia]. Qed.

Section Moments.
Context {Omega : Space}.
Implicit Types (W X : Omega -> R) (Z : nat -> Omega -> R).

Lemma event_between X u v : random_variable X -> event (fun w => u <= X w < v).
Proof. intros HX. apply event_and; [apply event_le | apply event_lt]; auto using random_const. Qed.

Lemma event_box n Z (low high : nat -> R) : (forall i, (i < n)%nat -> random_variable (Z i)) ->
  event (fun w => forall i, (i < n)%nat -> low i <= Z i w < high i).
Proof.
  intros each. apply Countable.event_forall_countable;
    [now exists (fun i => i) | auto using event_between].
Qed.

Theorem product_rule_of_independent n (X : R -> Omega -> R) :
  independent (range 1 (INR n)) X -> product_rule n (fun i => X (INR (S i))).
Proof.
  intros HX low high. induction n as [| n IH]; [now apply P_certain |]. cbn [prod_below].
  rewrite <- IH by (apply (independent_earlier X _ (INR (S n))); [apply le_INR; lia | easy]).
  rewrite (P_ext _ _ (fun w => forall_below_succ _ n)). destruct HX as [each product].
  apply (product (fun k => k <= INR n)).
  - apply (event_box n (fun i => X (INR (S i)))). auto using range_below.
  - auto using event_between, range_below.
  - intros v w same all i early. rewrite <- same; [auto |].
    split; [apply range_below | apply le_INR]; lia.
  - intros v w <-; [easy |]. split; [apply range_below; lia | rewrite S_INR; lra].
Qed.

(** * Taking out one observation at a time *)

(* Weighted by [W], whose expectation is [p], the first [n] variables still obey the product
   rule. *)
Definition weighted Z n W (p : R) : Prop :=
  bounded_variable W /\ forall low high : nat -> R,
    E (fun w => W w * indicator (forall i, (i < n)%nat -> low i <= Z i w < high i))
    = p * prod_below n (fun i => P (fun w => low i <= Z i w < high i)).

Lemma weighted_none Z W p : weighted Z 0 W p -> expects W p.
Proof.
  intros [bounded rule]. split; [now apply integrable_bounded |].
  specialize (rule (fun _ => 0) (fun _ => 0)). simpl in rule. rewrite Rmult_1_r in rule.
  rewrite <- rule.
  symmetry. apply (expects_congr _ _ _ (expects_self _ (integrable_bounded _ bounded))).
  intros w. now rewrite indicator_true, Rmult_1_r.
Qed.

(* A continuous function of a bounded variable varies little on the levels of a fine grid. *)
Lemma exists_fine_levels X (g : R -> R) eps : bounded_variable X -> continuity g -> 0 < eps ->
  exists n, partition (steps n) (level X n) /\ forall k w, level X n k w ->
  Rabs (g (X w) - g (grid n k)) <= eps.
Proof.
  intros HX Hg positive. destruct (proj2 HX) as [c small].
  destruct (Heine_cor2 (f := g) (a := - c - 1) (b := c) (fun x _ => Hg x) (mkposreal eps positive))
    as [[d ?] close].
  destruct (exists_fine_grid X (Rmin d 1) HX) as (n & parts & [? ?]%Rmin_Rgt & _);
    [apply Rmin_pos; lra |].
  exists n. split; [easy |]. intros k w [? upper]. rewrite grid_succ in upper. specialize (small w).
  left. apply close; simpl; split_Rabs; lra.
Qed.

Lemma weighted_step Z n W p (g : R -> R) :
  (forall i, (i < S n)%nat -> bounded_variable (Z i)) -> weighted Z (S n) W p ->
  continuity g -> bounded_variable (fun w => g (Z n w)) ->
  weighted Z n (fun w => W w * g (Z n w)) (p * E (fun w => g (Z n w))).
Proof.
  intros each [bounded rule] smooth Hg. split; [now apply bounded_mul |]. intros low high.
  set (box w := forall i, (i < n)%nat -> low i <= Z i w < high i).
  assert (event box) by (apply event_box; intros; apply each; lia).
  assert (boxed : bounded_variable (fun w => W w * indicator (box w)))
    by auto using bounded_mul, bounded_indicator.
  rewrite Rmult_assoc, (Rmult_comm (E _)), <- Rmult_assoc.
  apply (expects_congr _ (fun w => W w * indicator (box w) * g (Z n w)));
    [| intros; unfold box; ring].
  apply expects_mul_of_parts; auto using integrable_bounded. intros eps positive.
  destruct (exists_fine_levels (Z n) g eps) as (m & parts & near); auto.
  eexists _, _, _. split; [exact parts |]. split; [exact near |]. intros k.
  set (extend (f : nat -> R) x i := if Nat.eq_dec i n then x else f i).
  assert (last : forall f x, extend f x n = x) by (intros; unfold extend; now destruct Nat.eq_dec).
  assert (earlier : forall f x i, (i < n)%nat -> extend f x i = f i).
  { intros. unfold extend. destruct Nat.eq_dec; [lia | reflexivity]. }
  specialize (rule (extend low (grid m k)) (extend high (grid m (S k)))). cbn [prod_below] in rule.
  rewrite !last, (prod_below_ext n _ (fun i => P (fun w => low i <= Z i w < high i))),
    <- Rmult_assoc in rule
    by (intros; now rewrite !earlier).
  etransitivity; [| exact rule]. apply f_equal, FunctionalExtensionality.functional_extensionality.
  intros w.
  enough ((forall i, (i < S n)%nat ->
  extend low (grid m k) i <= Z i w < extend high (grid m (S k)) i)
          <-> box w /\ level (Z n) m k w) by (split_indicators; tauto || lra).
  rewrite forall_below_succ, !last. apply and_iff_compat_r.
  split; intros all i early; specialize (all i early); now rewrite !earlier in *.
Qed.

Section Observations.
Variables (Z : nat -> Omega -> R) (a b m : R).

Let observed n := forall i, (i < n)%nat -> observation (Z i) a b m.
Let excess n w := sum_below n (fun i => Z i w - m).

Let observed_bounded n : observed n -> forall i, (i < n)%nat -> bounded_variable (Z i).
Proof. intros each i early. exact (observation_bounded _ _ _ _ (each i early)). Qed.

Lemma observation_centred X : observation X a b m ->
  bounded_variable (fun w => X w - m) /\ E (fun w => X w - m) = 0 /\
  E (fun w => (X w - m) * (X w - m)) <= (m - a) * (b - m).
Proof.
  intros HX. pose proof (observation_bounded _ _ _ _ HX) as bounded.
  pose proof (bounded_add _ _ bounded (bounded_const (- m))) as centred.
  pose proof (expects_add _ _ _ _ (expects_bounded X bounded) (expects_const (- m))) as zero.
  rewrite (observation_mean _ _ _ _ HX), Rplus_opp_r in zero. split; [easy |].
  split; [apply zero |].
  replace ((m - a) * (b - m)) with ((m - a) * (b - m) + (a + b - 2 * m) * 0) by ring.
  apply (expects_le _ _ _ _
    (expects_self _ (integrable_bounded _ (bounded_mul _ _ centred centred)))
           (expects_add _ _ _ _ (expects_const _) (expects_scale _ _ _ zero))).
  intros w. pose proof (observation_range _ _ _ _ HX w). simpl. nra.
Qed.

Lemma weighted_moments n : observed n -> exists v, v <= INR n * ((m - a) * (b - m)) /\
  forall W p, weighted Z n W p ->
    expects W p /\ expects (fun w => W w * excess n w) 0 /\
    expects (fun w => W w * excess n w ^ 2) (p * v).
Proof.
  induction n as [| n IH]; intros each.
  - exists 0. split; [simpl; lra |]. intros W p HW. split; [now apply (weighted_none Z) |].
    rewrite Rmult_0_r.
    split; apply (expects_congr _ _ _ (expects_const 0)); intros; unfold excess; simpl; ring.
  - destruct IH as (v & small & IH); [intros i ?; apply each; lia |].
    destruct (observation_centred (Z n)) as (centred & zero & variance); [apply each; lia |].
    exists (v + E (fun w => (Z n w - m) * (Z n w - m))). split; [rewrite S_INR; lra |].
    intros W p HW.
    pose proof (fun g smooth Hg =>
      IH _ _ (weighted_step Z n W p g (observed_bounded _ each) HW smooth Hg)) as step.
    destruct (step (fun _ => 1) ltac:(reg) (bounded_const 1)) as (W1 & WS & WSS).
    destruct (step (fun x => x - m) ltac:(reg) centred) as (WD & WDS & _).
    destruct (step (fun x => (x - m) * (x - m)) ltac:(reg) (bounded_mul _ _ centred centred))
      as (WDD & _).
    rewrite (proj2 (expects_const 1)), Rmult_1_r in W1, WSS. rewrite zero in WD.
    split; [apply (expects_congr _ _ _ W1); intros; ring | split].
    + replace 0 with (0 + 1 * (p * 0)) by ring. apply (expects_add_mul _ _ _ _ _ _ WS WD).
      intros; unfold excess; simpl; ring.
    + rewrite Rmult_plus_distr_l, <- (Rplus_0_r (_ + _)), <- (Rmult_0_r 2).
      apply (expects_add_mul _ _ _ _ _ _ (expects_add _ _ _ _ WSS WDD) WDS).
      intros; unfold excess; simpl; ring.
Qed.

Lemma weighted_mgf l c n : observed n -> (forall X, observation X a b m -> mgf X l <= c) ->
  forall W p, 0 <= p -> weighted Z n W p ->
  exists e, e <= p * c ^ n /\ expects (fun w => W w * exp (l * sum_below n (fun i => Z i w))) e.
Proof.
  intros each moment. induction n as [| n IH]; intros W p nonneg HW.
  - exists p. split; [simpl; lra |]. apply (expects_congr _ _ _ (weighted_none Z W p HW)).
    intros. simpl. now rewrite Rmult_0_r, exp_0, Rmult_1_r.
  - assert (last := each n ltac:(lia)).
    pose proof (bounded_exp _ l (observation_bounded _ _ _ _ last)) as bounded.
    assert (0 <= mgf (Z n) l <= c).
    { split; [| auto]. apply (expects_le _ _ _ _ (expects_const 0) (expects_bounded _ bounded)).
      left. apply exp_pos. }
    apply (weighted_step Z n W p (fun x => exp (l * x)) (observed_bounded _ each)) in HW;
      [| reg | easy].
    rewrite (proj2 (expects_bounded _ bounded)) in HW. fold (mgf (Z n) l) in HW.
    apply IH in HW as (e & small & value); [| intros i ?; apply each; lia | nra].
    exists e. split.
    + apply (Rle_trans _ _ _ small). simpl. rewrite <- Rmult_assoc.
      apply Rmult_le_compat_r; [apply pow_le |]; nra.
    + apply (expects_congr _ _ _ value). intros. simpl. rewrite Rmult_plus_distr_l, exp_plus. ring.
Qed.

Lemma weighted_start n : observed n -> product_rule n Z -> weighted Z n (fun _ => 1) 1.
Proof.
  intros each rule. split; [apply bounded_const |]. intros low high. rewrite <- rule.
  apply expects_scale, expects_indicator, event_box. intros i early. now apply each.
Qed.

End Observations.

(** * Samples *)

Theorem sample_mean_variance X n a b m : sample X n a b m ->
  E X = m /\ E (fun w => (X w - m) ^ 2) <= (m - a) * (b - m) / INR n.
Proof.
  intros HX. pose proof (sample_size_pos _ _ _ _ _ HX) as size.
  destruct HX as (_ & Z & rule & each & mean).
  destruct (weighted_moments Z a b m n each) as (v & small & moments).
  destruct (moments _ _ (weighted_start Z a b m n each rule)) as (_ & first & second).
  assert (excess : forall w, sum_below n (fun i => Z i w - m) = INR n * (X w - m)).
  { intros w. unfold Rminus. rewrite sum_below_add, sum_below_const, mean. field. lra. }
  split.
  - replace m with (m + / INR n * 0) by ring.
    apply (expects_add_mul _ _ _ _ _ _ (expects_const m) first).
    intros w. rewrite excess. field. lra.
  - rewrite (proj2
      (expects_congr (fun w => (X w - m) ^ 2) _ _ (expects_scale (/ INR n ^ 2) _ _ second)
               ltac:(intros w; cbv beta; rewrite excess; field; lra))).
    apply (Rmult_le_reg_l (INR n ^ 2)); [nra |]. field_simplify; lra.
Qed.

Theorem sample_mgf_le X n a b m s : sample X n a b m -> a < b ->
  E (fun w => exp (s * X w))
  <= (((b - m) * exp (s * a / INR n) + (m - a) * exp (s * b / INR n)) / (b - a)) ^ n.
Proof.
  intros (_ & Z & rule & each & mean) wide. rewrite <- Rmult_1_l.
  edestruct (weighted_mgf Z a b m (s / INR n)) as (e & small & value);
    [exact each | | exact Rle_0_1 | exact (weighted_start Z a b m n each rule) |].
  2: { eapply Rle_trans, small. apply Req_le, (expects_congr _ _ _ value).
       intros w. rewrite mean, Rmult_1_l. f_equal. unfold Rdiv. ring. }
  intros Y HY. apply (Rle_trans _ _ _ (mgf_le_coin_mgf Y a b m _ HY wide)). unfold coin_mgf.
  replace (s * a / INR n) with (s / INR n * a) by (unfold Rdiv; ring).
  replace (s * b / INR n) with (s / INR n * a + s / INR n * (b - a)) by (unfold Rdiv; ring).
  rewrite exp_plus. right. field. lra.
Qed.

End Moments.
