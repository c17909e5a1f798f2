(* The expectation [E] of any integrable variable: Lebesgue's integral.

   For a variable that is not negative, it is the least upper bound of the expectations of the
   bounded variables below it (Expectation.v). Any other is the difference of two such. *)

From Coq Require Import Reals Lra Lia List ClassicalEpsilon FunctionalExtensionality.
From Exact Require Import Arithmetic Measure Random Finite Expectation.
From Exact Require Import Sums Rearrangement Countable Measurability.
Local Open Scope R_scope.

Section Integral.
Context {Omega : Space}.
Implicit Types X Y Z : Omega -> R.

(** * Definitions *)

Definition minorant X Y : Prop := bounded_variable Y /\ forall w, 0 <= Y w <= X w.

Definition mean_at_most X (c : R) : Prop := forall Y, minorant X Y -> expectation Y <= c.

Definition is_mean X (m : R) : Prop := mean_at_most X m /\ forall c, mean_at_most X c -> m <= c.

Definition mean X : R := epsilon (inhabits 0) (is_mean X).

Definition integrable X : Prop :=
  random_variable X /\ exists c, mean_at_most (fun w => Rabs (X w)) c.

Definition E X : R := mean (fun w => pos_part (X w)) - mean (fun w => neg_part (X w)).

(** * Variables that are not negative *)

Record has_mean X (m : R) : Prop := {
  has_mean_random : random_variable X;
  has_mean_nonneg : forall w, 0 <= X w;
  has_mean_least : is_mean X m
}.

Lemma mean_at_most_le X Y c : mean_at_most Y c -> (forall w, X w <= Y w) -> mean_at_most X c.
Proof.
  intros small below Z [HZ range]. apply small. split; [easy |].
  intros w. generalize (range w) (below w). lra.
Qed.

Lemma has_mean_exists X c :
  random_variable X -> (forall w, 0 <= X w) -> mean_at_most X c -> has_mean X (mean X).
Proof.
  intros HX nonneg small. split; trivial. unfold mean. apply epsilon_spec.
  destruct (completeness (fun e => exists Y, minorant X Y /\ e = expectation Y))
    as (m & upper & least).
  - exists c. intros e (Y & HY & ->). auto.
  - eexists. exists (fun _ => 0).
    split; [split; [apply bounded_const | split; [lra | easy]] | easy].
  - exists m. split; [intros Y HY; apply upper; eauto |].
    intros d bound. apply least. intros e (Y & HY & ->). auto.
Qed.

Lemma has_mean_le X Y m n : has_mean X m -> has_mean Y n -> (forall w, X w <= Y w) -> m <= n.
Proof. intros HX HY below. apply HX, (mean_at_most_le X Y); [apply HY | easy]. Qed.

Lemma has_mean_bounded X : bounded_variable X -> (forall w, 0 <= X w) -> has_mean X (expectation X).
Proof.
  intros HX nonneg. repeat split; [apply HX | easy | |].
  - intros Y [HY range]. enough (expectation Y <= 1 * expectation X + 0) by lra.
    apply expectation_le_affine; trivial. intros w. specialize (range w). lra.
  - intros c small. apply small. split; [easy |]. split; [easy | lra].
Qed.

Lemma minorant_between X Y Z : minorant X Y -> random_variable Z -> (forall w, 0 <= Z w <= Y w) ->
  bounded_variable Z.
Proof.
  intros [[_ [c small]] _] HZ range. split; [easy |].
  exists c. intros w. generalize (small w) (range w). split_Rabs; lra.
Qed.

Lemma has_mean_add X Y m n : has_mean X m -> has_mean Y n -> has_mean (fun w => X w + Y w) (m + n).
Proof.
  intros [HX X0 [Xupper Xleast]] [HY Y0 [Yupper Yleast]].
  repeat split; [now apply random_add | intros w; generalize (X0 w) (Y0 w); lra | |].
  - (* A minorant of the sum is the part of it below X, and the rest. *)
    intros Z HZ. set (U w := Rmin (Z w) (X w)). set (V w := Z w - U w).
    assert (range : forall w, 0 <= U w <= Z w /\ U w <= X w /\ 0 <= V w <= Z w /\ V w <= Y w).
    { intros w. generalize (proj2 HZ w) (X0 w) (Y0 w). unfold V, U, Rmin. destruct Rle_dec; lra. }
    assert (random_variable U) by (apply random_min; [apply HZ | easy]).
    assert (random_variable V) by (apply random_sub; [apply HZ | easy]).
    assert (bounded_variable U) by (apply (minorant_between _ _ _ HZ); [easy | apply range]).
    assert (bounded_variable V) by (apply (minorant_between _ _ _ HZ); [easy | apply range]).
    replace Z with (fun w => U w + V w) by (extensionality w; unfold V; ring).
    rewrite expectation_add by easy.
    apply Rplus_le_compat; [apply Xupper | apply Yupper]; (split; [easy | split; apply range]).
  - intros c small. enough (m <= c - n) by lra. apply Xleast. intros U [HU Urange].
    enough (n <= c - expectation U) by lra. apply Yleast. intros V [HV Vrange].
    enough (expectation (fun w => U w + V w) <= c) by (rewrite expectation_add in * by easy; lra).
    apply small. split; [now apply bounded_add |]. intros w. generalize (Urange w) (Vrange w). lra.
Qed.

Lemma mean_at_most_scale X Y c m :
  0 < c -> mean_at_most X m -> (forall w, Y w = c * X w) -> mean_at_most Y (c * m).
Proof.
  intros positive small same Z [HZ range]. pose proof (Rinv_0_lt_compat c positive).
  pose proof (bounded_mul _ _ (bounded_const (/ c)) HZ) as scaled.
  rewrite (expectation_affine _ Z c 0 scaled HZ), Rplus_0_r by (intros; field; lra).
  apply Rmult_le_compat_l, small; [lra |]. split; [easy |]. intros w. specialize (range w).
  replace (X w) with (/ c * Y w) by (rewrite same; field; lra). nra.
Qed.

Lemma has_mean_scale X c m : 0 < c -> has_mean X m -> has_mean (fun w => c * X w) (c * m).
Proof.
  intros positive [HX nonneg [upper least]].
  repeat split; [auto using random_mul, random_const | intros w; specialize (nonneg w); nra | |].
  - now apply (mean_at_most_scale X).
  - intros d small. replace d with (c * (/ c * d)) by (field; lra).
    apply Rmult_le_compat_l, least; [lra |].
    apply (mean_at_most_scale _ _ _ _ (Rinv_0_lt_compat c positive) small). intros. field. lra.
Qed.

(** * Differences of such variables *)

(* [X] is integrable, and [m] is its expectation. *)
Definition expects X (m : R) : Prop := integrable X /\ E X = m.

Lemma has_mean_parts X : integrable X ->
  has_mean (fun w => pos_part (X w)) (mean (fun w => pos_part (X w))) /\
  has_mean (fun w => neg_part (X w)) (mean (fun w => neg_part (X w))).
Proof.
  intros [[]%random_parts [c small]].
  split; apply (has_mean_exists _ c); trivial; try apply (mean_at_most_le _ _ _ small).
  all: intros w; apply sign_parts.
Qed.

Lemma expects_difference X U V m n :
  has_mean U m -> has_mean V n -> (forall w, X w = U w - V w) -> expects X (m - n).
Proof.
  intros HU HV same. assert (HX : integrable X).
  { split; [apply (random_ext (fun w => U w - V w));
      [apply random_sub; [apply HU | apply HV] | easy] |].
    exists (m + n). apply (mean_at_most_le _ (fun w => U w + V w)); [now apply has_mean_add |].
    intros w. rewrite same. generalize (has_mean_nonneg _ _ HU w) (has_mean_nonneg _ _ HV w).
    split_Rabs; lra. }
  split; [easy |]. destruct (has_mean_parts X HX) as [pos neg].
  pose proof (has_mean_add _ _ _ _ pos HV) as left.
  pose proof (has_mean_add _ _ _ _ neg HU) as right.
  unfold E. enough (mean (fun w => pos_part (X w)) + n = mean (fun w => neg_part (X w)) + m) by lra.
  apply Rle_antisym;
    [apply (has_mean_le _ _ _ _ left right) | apply (has_mean_le _ _ _ _ right left)].
  all: intros w; generalize (sign_parts (X w)) (same w); lra.
Qed.

Lemma expects_congr X Y m : expects Y m -> (forall w, X w = Y w) -> expects X m.
Proof. now intros HY ->%functional_extensionality. Qed.

Lemma expects_self X : integrable X -> expects X (E X).
Proof. easy. Qed.

Lemma has_mean_const c : 0 <= c -> has_mean (fun _ => c) c.
Proof.
  intros nonneg. pose proof (has_mean_bounded _ (bounded_const c) (fun _ => nonneg)) as found.
  destruct (expectation_range (fun _ : Omega => c) c c)
    as [low high]; [apply random_const | intros; lra |].
  now rewrite (Rle_antisym _ _ high low) in found.
Qed.

Lemma expects_of_mean X m : has_mean X m -> expects X m.
Proof.
  intros HX. rewrite <- (Rminus_0_r m).
  apply (expects_difference X _ _ _ _ HX (has_mean_const 0 (Rle_refl 0))). intros; ring.
Qed.

Lemma mean_of_nonneg X : integrable X -> (forall w, 0 <= X w) -> has_mean X (E X).
Proof.
  intros [HX [c small]] nonneg. assert (found : has_mean X (mean X)).
  { apply (has_mean_exists X c HX nonneg), (mean_at_most_le _ _ _ small). intros; apply Rle_abs. }
  now destruct (expects_of_mean _ _ found) as [_ ->].
Qed.

(** * Laws *)

Theorem expects_bounded X : bounded_variable X -> expects X (expectation X).
Proof.
  intros HX. destruct (proj2 HX) as [c small].
  pose proof (bounded_add _ _ HX (bounded_const (Rabs c))) as shifted.
  replace (expectation X) with (expectation (fun w => X w + Rabs c) - Rabs c).
  - apply (expects_difference X (fun w => X w + Rabs c) (fun _ => Rabs c)); [| | intros; ring].
    + apply has_mean_bounded; [easy |]. intros w. specialize (small w). split_Rabs; lra.
    + apply has_mean_const, Rabs_pos.
  - rewrite (expectation_affine X _ 1 (Rabs c) HX shifted) by (intros; ring). ring.
Qed.

Lemma integrable_bounded X : bounded_variable X -> integrable X.
Proof. apply expects_bounded. Qed.

Theorem expects_const c : expects (fun _ => c) c.
Proof.
  pose proof (sign_parts c). assert (same : pos_part c - neg_part c = c) by lra.
  enough (found : expects (fun _ => c) (pos_part c - neg_part c)) by now rewrite same in found.
  apply (expects_difference _ (fun _ => pos_part c) (fun _ => neg_part c));
    try now apply has_mean_const.
  easy.
Qed.

Theorem expects_add X Y m n : expects X m -> expects Y n -> expects (fun w => X w + Y w) (m + n).
Proof.
  intros [[Xpos Xneg]%has_mean_parts <-] [[Ypos Yneg]%has_mean_parts <-].
  assert (regroup : forall a b c d, a - b + (c - d) = a + c - (b + d)) by (intros; ring).
  unfold E. rewrite regroup.
  apply (expects_difference _ _ _ _ _ (has_mean_add _ _ _ _ Xpos Ypos)
    (has_mean_add _ _ _ _ Xneg Yneg)).
  intros w. generalize (sign_parts (X w)) (sign_parts (Y w)). lra.
Qed.

Theorem expects_scale c X m : expects X m -> expects (fun w => c * X w) (c * m).
Proof.
  intros [[pos neg]%has_mean_parts <-]. unfold E. destruct (Rtotal_order c 0) as [? | [-> | ?]].
  - assert (flip : forall a b, c * (a - b) = - c * b - - c * a) by (intros; ring). rewrite flip.
    eapply expects_difference; [apply has_mean_scale; [lra | eassumption] .. |].
    intros w. simpl. rewrite (proj1 (sign_parts (X w))) at 1. ring.
  - rewrite Rmult_0_l. apply (expects_congr _ _ _ (expects_const 0)). intros; ring.
  - rewrite Rmult_minus_distr_l.
    eapply expects_difference; [apply has_mean_scale; eassumption .. |].
    intros w. simpl. rewrite (proj1 (sign_parts (X w))) at 1. ring.
Qed.

Lemma expects_add_mul Z X c Y m n :
  expects X m -> expects Y n -> (forall w, Z w = X w + c * Y w) -> expects Z (m + c * n).
Proof. intros HX HY. apply expects_congr. now apply expects_add, expects_scale. Qed.

Theorem expects_le X Y m n : expects X m -> expects Y n -> (forall w, X w <= Y w) -> m <= n.
Proof.
  intros HX HY below. destruct (expects_add _ _ _ _ HY (expects_scale (-1) _ _ HX)) as [gap value].
  enough (0 <= n + -1 * m) by lra. rewrite <- value.
  eapply has_mean_le; [apply (has_mean_const 0), Rle_refl | apply (mean_of_nonneg _ gap) |].
  all: intros w; specialize (below w); simpl; lra.
Qed.

Lemma E_le X Y : integrable X -> integrable Y -> (forall w, X w <= Y w) -> E X <= E Y.
Proof. intros HX HY. now apply expects_le. Qed.

Theorem integrable_le X Y :
  random_variable X -> integrable Y -> (forall w, Rabs (X w) <= Rabs (Y w)) -> integrable X.
Proof.
  intros HX [_ [c small]] below. split; [easy |]. exists c. now apply (mean_at_most_le _ _ _ small).
Qed.

Lemma dominated X Y m :
  random_variable X -> expects Y m -> (forall w, 0 <= X w <= Y w) -> integrable X /\ E X <= m.
Proof.
  intros HX HY range. assert (finite : integrable X).
  { apply (integrable_le X Y HX); [apply HY |]. intros w. specialize (range w). split_Rabs; lra. }
  split; [easy |]. apply (expects_le X Y); [easy .. | apply range].
Qed.

Lemma integrable_parts X : integrable X ->
  integrable (fun w => pos_part (X w)) /\ integrable (fun w => neg_part (X w)) /\
  integrable (fun w => Rabs (X w)).
Proof.
  intros HX. destruct (random_parts X (proj1 HX)). pose proof (random_abs X (proj1 HX)).
  split; [| split]; apply (integrable_le _ X); trivial; intros w.
  all: pose proof (sign_parts (X w)); rewrite Rabs_pos_eq; lra.
Qed.

Lemma E_by_parts X : integrable X ->
  E X = E (fun w => pos_part (X w)) + -1 * E (fun w => neg_part (X w)).
Proof.
  intros (pos%expects_self & neg%expects_self & _)%integrable_parts.
  apply (expects_add_mul _ _ _ _ _ _ pos neg). intros w. apply sign_parts.
Qed.

Lemma bounded_indicator (A : Omega -> Prop) :
  event A -> bounded_variable (fun w => indicator (A w)).
Proof.
  intros HA. apply (bounded_of_range _ 0 1); [now apply random_indicator |].
  intros w. split_indicators; lra.
Qed.

Theorem expects_indicator (A : Omega -> Prop) : event A -> expects (fun w => indicator (A w)) (P A).
Proof.
  intros HA. pose proof (bounded_indicator A HA) as bounded.
  replace (P A) with (expectation (fun w => indicator (A w))); [now apply expects_bounded |].
  rewrite (expectation_step _ 2 (fun k w => INR k = indicator (A w)) INR); [| easy | | easy].
  - unfold step_mean. simpl. rewrite (P_ext (fun w => 1 = _) A); [ring |].
    intros w. split_indicators; split; easy || lra.
  - split; [intros k; apply event_eq; [apply random_const | apply bounded] | |].
    + intros i j w ? ?. apply INR_eq. congruence.
    + intros w. split_indicators; [exists 1%nat | exists 0%nat]; auto.
Qed.

Lemma integrable_restricted X (A : Omega -> Prop) :
  integrable X -> event A -> integrable (fun w => X w * indicator (A w)).
Proof.
  intros HX HA. apply (integrable_le _ X);
    [apply random_mul; [apply HX | now apply random_indicator] | easy |].
  intros w. split_indicators; split_Rabs; lra.
Qed.

(** * Limits *)

Lemma integrable_of_mean_at_most X c :
  random_variable X -> (forall w, 0 <= X w) -> mean_at_most X c -> integrable X /\ E X <= c.
Proof.
  intros HX nonneg small. pose proof (has_mean_exists X c HX nonneg small) as found.
  destruct (expects_of_mean _ _ found) as [? ->]. split; [easy | now apply found].
Qed.

Theorem expects_null X : random_variable X -> P (fun w => X w <> 0) = 0 -> expects X 0.
Proof.
  intros HX null.
  assert (HA : event (fun w => X w <> 0)) by auto using event_not, event_eq, random_const.
  destruct (integrable_of_mean_at_most (fun w => Rabs (X w)) 0) as [size small];
    auto using random_abs, Rabs_pos.
  - intros Y [HY range]. destruct (proj2 HY) as [c bound]. rewrite <- (Rmult_0_r c), <- null.
    apply (expects_le _ _ _ _ (expects_bounded Y HY)
      (expects_scale c _ _ (expects_indicator _ HA))).
    intros w. generalize (range w) (bound w). split_indicators; split_Rabs; lra.
  - assert (finite : integrable X)
      by (apply (integrable_le _ _ HX size); intros; rewrite Rabs_Rabsolu; lra).
    split; [easy |]. pose proof (E_le _ _ finite size (fun w => Rle_abs _)).
    enough (-1 * E X <= E (fun w => Rabs (X w))) by lra.
    apply (expects_le _ _ _ _ (expects_scale (-1) _ _ (expects_self X finite))
      (expects_self _ size)).
    intros w. split_Rabs; lra.
Qed.

(* The sets on which [S n] has nearly reached a bounded minorant rise to the whole space. *)
Theorem monotone_convergence (S : nat -> Omega -> R) X b :
  random_variable X -> (forall w, 0 <= X w) ->
  (forall n, integrable (S n) /\ E (S n) <= b) -> (forall n w, 0 <= S n w <= S (Datatypes.S n) w) ->
  (forall w eps, 0 < eps -> exists n, X w <= S n w + eps) ->
  integrable X /\ E X <= b.
Proof.
  intros HX nonneg each rising reaches. apply integrable_of_mean_at_most; trivial.
  intros Y [HY range]. apply le_epsilon. intros eps positive.
  destruct (proj2 HY) as [c bound]. set (top := Rabs c + 1).
  assert (0 < top) by (pose proof (Rabs_pos c); unfold top; lra).
  set (A n w := Y w <= S n w + eps).
  assert (events : forall n, event (A n)).
  { intros n. apply event_le, random_add, random_const; [apply HY | apply each]. }
  set (s := (b + eps + top - expectation Y) / top).
  assert (s * top = b + eps + top - expectation Y) by (unfold s; field; lra).
  enough (1 <= s) by nra. rewrite <- (P_certain (fun w => exists n, A n w)).
  2: { intros w. destruct (reaches w eps positive) as [n ?]. exists n. specialize (range w).
  unfold A. lra. }
  apply P_increasing_union; [easy | intros n w; specialize (rising n w); unfold A; lra |].
  intros n. destruct (each n) as [Sn%expects_self ?].
  enough (expectation Y + top * P (A n) <= E (S n) + (eps + top)) by nra.
  eapply expects_le.
  - apply expects_add; [now apply expects_bounded | now apply expects_scale, expects_indicator].
  - apply expects_add; [exact Sn | apply expects_const].
  - intros w. generalize (rising n w) (bound w). unfold A, top. split_indicators; split_Rabs; lra.
Qed.

(** * Sums *)

Section Series.
Context {T : Type}.

Lemma expects_total (X : T -> Omega -> R) l : (forall k, In k l -> integrable (X k)) ->
  expects (fun w => total (fun k => X k w) l) (total (fun k => E (X k)) l).
Proof.
  induction l; simpl; intros each;
    [apply expects_const | apply expects_add; auto using expects_self].
Qed.

Variable G : T -> Prop.
Hypothesis few : countable G.

Lemma expects_sum_nonneg (X : T -> Omega -> R) :
  (forall k w, 0 <= X k w) -> (forall k, G k -> integrable (X k)) ->
  (forall w, summable G (fun k => X k w)) -> summable G (fun k => E (X k)) ->
  expects (fun w => sum G (fun k => X k w)) (sum G (fun k => E (X k))).
Proof.
  intros nonneg each pointwise means. destruct (exists_exhaustion G few) as [l exhaustion].
  assert (signs : forall k, G k -> 0 <= E (X k)).
  { intros k Gk. apply (expects_le _ (X k) _ _ (expects_const 0)); auto using expects_self. }
  assert (totals : forall l, within G l ->
            expects (fun w => total (fun k => X k w) l) (total (fun k => E (X k)) l)).
  { intros ? []. auto using expects_total. }
  pose proof (exhausts_within _ _ exhaustion) as finite.
  destruct (monotone_convergence (fun n w => total (fun k => X k w) (l n))
              (fun w => sum G (fun k => X k w)) (sum G (fun k => E (X k)))) as [HS upper].
  - apply random_sum; [easy | apply each].
  - auto using sum_nonneg.
  - intros n. destruct (totals _ (finite n)) as [? ->]. auto using total_le_sum.
  - intros n w. split; [apply (total_incl _ nil); [constructor | easy | easy] |].
    apply total_incl; [apply finite | apply exhaustion; lia | easy].
  - intros w eps positive.
    destruct (exhaustion_converges G l _ exhaustion (pointwise w) eps positive) as [n near].
    exists n. specialize (near n (le_n n)). apply Rabs_def2 in near. lra.
  - split; [easy |]. apply Rle_antisym, sum_le_of_total_le; trivial. intros core Hcore.
    apply (expects_le _ _ _ _ (totals _ Hcore) (expects_self _ HS)).
    intros w. now apply (total_le_sum G (fun k => X k w)).
Qed.

Theorem expects_sum (X : T -> Omega -> R) :
  (forall k, G k -> integrable (X k)) -> (forall w, summable G (fun k => X k w)) ->
  summable G (fun k => E (fun w => Rabs (X k w))) ->
  summable G (fun k => E (X k)) /\
  expects (fun w => sum G (fun k => X k w)) (sum G (fun k => E (X k))).
Proof.
  intros each pointwise means.
  assert (part : forall p : R -> R, (forall x, 0 <= p x <= Rabs x) ->
            (forall k, G k -> integrable (fun w => p (X k w))) ->
            summable G (fun k => E (fun w => p (X k w)))).
  { intros p small parts. apply (summable_of_abs_le _ _ _ _ means). intros k Gk. split; [easy |].
    eapply Rle_trans, Rle_abs. rewrite Rabs_pos_eq.
    - apply E_le; [auto | now apply integrable_parts, each | intros; apply small].
    - apply (expects_le _ _ _ _ (expects_const 0) (expects_self _ (parts k Gk))).
      intros; apply small. }
  pose proof (fun k Gk => integrable_parts _ (each k Gk)) as parts.
  assert (pos := part pos_part ltac:(apply sign_parts) ltac:(apply parts)).
  assert (neg := part neg_part ltac:(apply sign_parts) ltac:(apply parts)).
  destruct (sums_to_difference G (fun k => E (X k)) _ _ pos neg)
    as [? ->]; [auto using E_by_parts |].
  split; [easy |]. eapply expects_add_mul; [| | intros w; apply sum_by_parts, pointwise].
  all: apply expects_sum_nonneg; [intros; apply sign_parts | apply parts | | easy].
  all: intros w; now apply (summable_parts G (fun k => X k w)).
Qed.

End Series.
End Integral.
