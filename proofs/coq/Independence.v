(* Mutual independence, and the expectation of a product.

   A family is independent if, however it is split in two, any event that the one part determines
   and any that the other does obey the product rule. So any function of independent variables
   keeps them independent, provided only that its value is measurable. *)

From Coq Require Import Reals Lra Lia List ClassicalEpsilon.
From Exact Require Import Arithmetic Measure Random Finite Expectation.
From Exact Require Import Sums Ranges Rearrangement Products Measurability Integral.
Local Open Scope R_scope.

Section Independence.
Context {Omega : Space}.
Implicit Types U V W Y : Omega -> R.

(** * Definitions *)

(* The values of the [X k] with [H k] settle whether an outcome is in [A]. *)
Definition determines {T} (H : T -> Prop) (X : T -> Omega -> R) (A : Omega -> Prop) : Prop :=
  forall v w, (forall k, H k -> X k v = X k w) -> A v -> A w.

Definition independent {T} (G : T -> Prop) (X : T -> Omega -> R) : Prop :=
  (forall k, G k -> random_variable (X k)) /\
  forall H A B, event A -> event B ->
    determines (fun k => G k /\ H k) X A -> determines (fun k => G k /\ ~ H k) X B ->
    P (fun w => A w /\ B w) = P A * P B.

Definition independent_pair U V : Prop :=
  random_variable U /\ random_variable V /\
  forall A B : R -> Prop, event (fun w => A (U w)) -> event (fun w => B (V w)) ->
    P (fun w => A (U w) /\ B (V w)) = P (fun w => A (U w)) * P (fun w => B (V w)).

(** * Functions of independent variables *)

Definition function_of {T} (H : T -> Prop) (X : T -> Omega -> R) U : Prop :=
  random_variable U /\ forall v w, (forall k, H k -> X k v = X k w) -> U v = U w.

Theorem independent_functions {T} (G H : T -> Prop) X (Y : T -> Omega -> R) :
  independent G X -> (forall k, H k -> G k /\ function_of (eq k) X (Y k)) -> independent H Y.
Proof.
  intros [_ product] each. split; [apply each |]. intros K A B HA HB first second.
  apply (product K); trivial; intros v w same; [apply first | apply second].
  all: intros k [Hk ?]; apply (each k Hk); intros ? <-; apply same; split; [apply each |]; easy.
Qed.

Theorem independent_groups {T} (G H K : T -> Prop) X U V :
  independent G X -> (forall k, H k -> G k) -> (forall k, K k -> G k /\ ~ H k) ->
  function_of H X U -> function_of K X V -> independent_pair U V.
Proof.
  intros [_ product] first second [HU Usame] [HV Vsame]. repeat split; trivial.
  intros A B HA HB. apply (product H); trivial; intros v w same.
  - rewrite (Usame v w); auto.
  - rewrite (Vsame v w); auto.
Qed.

Lemma function_of_member {T} (G : T -> Prop) X t :
  independent G X -> G t -> function_of (eq t) X (X t).
Proof. intros [each _] Gt. split; auto. Qed.

Lemma function_of_sum {T} (G H : T -> Prop) X : Countable.countable H ->
  independent G X -> (forall k, H k -> G k) -> function_of H X (fun w => sum H (fun k => X k w)).
Proof. intros few [each _] subset. split; [apply random_sum | intros; apply sum_ext]; auto. Qed.

(** * The expectation of a product *)

(* If [Y] is within [eps] of a step function, the expectation of [W * Y] is near that of the
   steps. *)
Lemma near_steps W Y n A y eps : integrable W -> bounded_variable Y -> partition n A ->
  (forall k w, A k w -> Rabs (Y w - y k) <= eps) ->
  integrable (fun w => W w * Y w) /\
  Rabs (E (fun w => W w * Y w) - sum_below n (fun k => y k * E (fun w => W w * indicator (A k w))))
  <= eps * E (fun w => Rabs (W w)).
Proof.
  intros HW [HY [c small]] [events disjoint covers] near.
  assert (product : integrable (fun w => W w * Y w)).
  { apply (integrable_le _ (fun w => c * W w)).
    - apply random_mul; [apply HW | easy].
    - now apply (expects_scale c W (E W)).
    - intros w. rewrite !Rabs_mult. generalize (small w) (Rle_abs c) (Rabs_pos (W w)). nra. }
  split; [easy |]. set (step m w := sum_below m (fun k => y k * (W w * indicator (A k w)))).
  assert (steps : expects (step n)
    (sum_below n (fun k => y k * E (fun w => W w * indicator (A k w))))).
  { clear covers. induction n; [apply expects_const |].
    now apply expects_add, expects_scale, expects_self, integrable_restricted. }
  assert (close : forall w, Rabs (W w * Y w - step n w) <= eps * Rabs (W w)).
  { intros w. destruct (covers w) as (k & early & Ak).
    assert (value : forall m, step m w = indicator (k < m)%nat * (y k * W w)).
    { unfold step. induction m as [| m IH]; simpl; [split_indicators; lia || lra |]. rewrite IH.
      destruct (Nat.eq_dec m k) as [-> | other]; [split_indicators; tauto || lia || lra |].
      rewrite (indicator_false (A m w)) by eauto. split_indicators; lia || lra. }
    rewrite value, indicator_true by easy. replace (_ - _) with ((Y w - y k) * W w) by ring.
    rewrite Rabs_mult. apply Rmult_le_compat_r; auto using Rabs_pos. }
  destruct (integrable_parts W HW) as (_ & _ & size%expects_self). apply expects_self in product.
  pose proof (expects_le _ _ _ _ product (expects_add _ _ _ _ steps (expects_scale eps _ _ size)))
    as upper.
  pose proof (expects_le _ _ _ _ steps (expects_add _ _ _ _ product (expects_scale eps _ _ size)))
    as lower.
  lapply upper; [lapply lower; [intros; apply Rabs_le; lra |] |].
  all: intros w; generalize (close w); unfold Rabs at 1; destruct Rcase_abs; lra.
Qed.

(* [W] has the same mean on each part of some partitions on which [Y] varies as little as we
   like. *)
Lemma expects_mul_of_parts W Y c : integrable W -> bounded_variable Y ->
  (forall eps, 0 < eps -> exists n A y, partition n A /\
     (forall k w, A k w -> Rabs (Y w - y k) <= eps) /\
     forall k, E (fun w => W w * indicator (A k w)) = c * P (A k)) ->
  expects (fun w => W w * Y w) (c * E Y).
Proof.
  intros HW HY fine. split.
  { destruct (fine 1 Rlt_0_1) as (n & A & y & parts & near & _).
    now apply (near_steps W Y n A y 1). }
  set (size := E (fun w => Rabs (W w)) + E (fun _ : Omega => Rabs c)).
  enough (Rabs (E (fun w => W w * Y w) - c * E Y) <= 0) by (split_Rabs; lra).
  apply le_epsilon. intros eps positive. pose proof (Rabs_pos size). pose proof (Rle_abs size).
  set (delta := eps / (Rabs size + 1)). assert (0 < delta) by (apply Rdiv_lt_0_compat; lra).
  assert (delta * (Rabs size + 1) = eps) by (unfold delta; field; lra).
  destruct (fine delta) as (n & A & y & parts & near & even); [easy |].
  destruct (near_steps W Y n A y delta HW HY parts near) as [_ first].
  destruct (near_steps (fun _ => c) Y n A y delta (proj1 (expects_const c)) HY parts near)
    as [_ second].
  rewrite (proj2 (expects_scale c _ _ (expects_self _ (integrable_bounded Y HY)))) in second.
  rewrite (sum_below_ext n _ (fun k => y k * E (fun w => W w * indicator (A k w)))) in second.
  - assert (bound : delta * size <= eps) by nra. unfold size in bound.
    revert first second. unfold Rabs at 1 3 5. repeat destruct Rcase_abs; lra.
  - intros k _. f_equal. rewrite even. apply expects_scale, expects_indicator, parts.
Qed.

(* [W] has the same mean on each event that [V] determines. *)
Definition unrelated W V : Prop :=
  integrable W /\ forall B : R -> Prop, event (fun w => B (V w)) ->
    E (fun w => W w * indicator (B (V w))) = E W * P (fun w => B (V w)).

Lemma expects_mul_bounded W V (g : R -> R) : unrelated W V -> bounded_variable (fun w => g (V w)) ->
  expects (fun w => W w * g (V w)) (E W * E (fun w => g (V w))).
Proof.
  intros [HW even] bounded. apply expects_mul_of_parts; trivial. intros eps positive.
  destruct (exists_fine_grid _ eps bounded positive) as (n & parts & fine & _).
  eexists _, _, (grid n). split; [exact parts |]. split.
  - intros k w [? upper]. rewrite grid_succ in upper. apply Rabs_le. lra.
  - intros k. apply (even (fun x => grid n k <= g x < grid n (S k))), parts.
Qed.

(* Both sides are the limits of their values with [g] cut off at [n]. *)
Lemma expects_mul_nonneg W V (g : R -> R) :
  unrelated W V -> (forall w, 0 <= W w) -> (forall x, 0 <= g x) -> integrable (fun w => g (V w)) ->
  expects (fun w => W w * g (V w)) (E W * E (fun w => g (V w))).
Proof.
  intros even W0 g0 Hg. set (cut n x := Rmin (g x) (INR n)).
  assert (cuts : forall n x, 0 <= cut n x <= cut (S n) x /\ cut n x <= g x /\ cut n x <= INR n).
  { intros n x. unfold cut, Rmin. rewrite S_INR. generalize (g0 x) (pos_INR n).
    repeat destruct Rle_dec; lra. }
  assert (reaches : forall x, exists n, cut n x = g x).
  { intros x. destruct (exists_INR_gt (g x)) as [n ?]. exists n. apply Rmin_left. lra. }
  assert (bounded : forall n, bounded_variable (fun w => cut n (V w))).
  { intros n. apply (bounded_of_range _ 0 (INR n));
      [apply random_min; [apply Hg | apply random_const] |].
    split; apply cuts. }
  pose proof (fun n => expects_mul_bounded W V (cut n) even (bounded n)) as truncated.
  assert (0 <= E W)
    by now apply (expects_le _ _ _ _ (expects_const 0) (expects_self _ (proj1 even))).
  assert (limit : forall U b, random_variable U -> (forall w, 0 <= U w) ->
    (forall n, integrable (fun w => U w * cut n (V w)) /\ E (fun w => U w * cut n (V w)) <= b) ->
    integrable (fun w => U w * g (V w)) /\ E (fun w => U w * g (V w)) <= b).
  { intros U b HU U0 each. apply (monotone_convergence (fun n w => U w * cut n (V w))); trivial.
    - apply random_mul; [easy | apply Hg].
    - auto using Rmult_le_pos.
    - intros n w. generalize (U0 w) (cuts n (V w)). nra.
    - intros w eps ?. destruct (reaches (V w)) as [n <-]. exists n. lra. }
  destruct (limit W (E W * E (fun w => g (V w)))) as [product upper]; [apply even | easy | |].
  { intros n. destruct (truncated n) as [? ->]. split; [easy |].
    apply Rmult_le_compat_l, E_le; auto using integrable_bounded. intros; apply cuts. }
  split; [easy |]. apply (Rle_antisym _ _ upper).
  rewrite <- (proj2 (expects_scale (E W) _ _ (expects_self _ Hg))).
  apply (limit (fun _ => E W)); [apply random_const | easy |]. intros n.
  destruct (expects_scale (E W) _ _ (expects_self _ (integrable_bounded _ (bounded n)))) as [? ->].
  split; [easy |]. apply (expects_le _ _ _ _ (truncated n) (expects_self _ product)).
  intros w. apply Rmult_le_compat_l, cuts. easy.
Qed.

Lemma expects_mul_unrelated W V (g : R -> R) :
  unrelated W V -> (forall w, 0 <= W w) -> integrable (fun w => g (V w)) ->
  expects (fun w => W w * g (V w)) (E W * E (fun w => g (V w))).
Proof.
  intros even W0 Hg. destruct (integrable_parts _ Hg) as (pos & neg & _).
  apply (expects_mul_nonneg W V (fun x => pos_part (g x))) in pos; trivial;
    [| intros; apply sign_parts].
  apply (expects_mul_nonneg W V (fun x => neg_part (g x))) in neg; trivial;
    [| intros; apply sign_parts].
  destruct (expects_add_mul (fun w => W w * g (V w)) _ (-1) _ _ _ pos neg) as [? value].
  - intros w. rewrite (proj1 (sign_parts (g (V w)))) at 1. ring.
  - split; [easy |]. rewrite value, (E_by_parts _ Hg). ring.
Qed.

Lemma unrelated_of_independent U V (f : R -> R) :
  independent_pair U V -> integrable (fun w => f (U w)) -> unrelated (fun w => f (U w)) V.
Proof.
  intros (_ & _ & product) Hf. split; [easy |]. intros B HB.
  destruct (expects_indicator _ HB) as [finite value]. rewrite <- value, Rmult_comm.
  apply (expects_congr _ (fun w => indicator (B (V w)) * f (U w))); [| intros; ring].
  apply expects_mul_unrelated; [split; [easy |] | intros; split_indicators; lra | easy].
  intros A HA. rewrite value, Rmult_comm, <- product by easy.
  apply (expects_congr _ _ _ (expects_indicator _ (event_and _ _ HA HB))).
  intros w. split_indicators; tauto || lra.
Qed.

Theorem expects_mul U V (f g : R -> R) :
  independent_pair U V -> integrable (fun w => f (U w)) -> integrable (fun w => g (V w)) ->
  expects (fun w => f (U w) * g (V w)) (E (fun w => f (U w)) * E (fun w => g (V w))).
Proof.
  intros pair Hf Hg. destruct (integrable_parts _ Hf) as (pos & neg & _).
  apply (unrelated_of_independent U V (fun x => pos_part (f x)) pair),
    (expects_mul_unrelated _ V g) in pos.
  apply (unrelated_of_independent U V (fun x => neg_part (f x)) pair),
    (expects_mul_unrelated _ V g) in neg.
  all: trivial; try (intros; apply sign_parts).
  destruct (expects_add_mul (fun w => f (U w) * g (V w)) _ (-1) _ _ _ pos neg) as [? value].
  - intros w. rewrite (proj1 (sign_parts (f (U w)))) at 1. ring.
  - split; [easy |]. rewrite value, (E_by_parts _ Hf). ring.
Qed.

Theorem expects_product {T} (G : T -> Prop) X l :
  independent G X -> within G l -> (forall k, G k -> integrable (X k)) ->
  expects (fun w => product (fun k => X k w) l) (product (fun k => E (X k)) l).
Proof.
  intros HX [distinct guarded] each.
  induction distinct as [| t l fresh _ IH]; [exact (expects_const 1) |].
  simpl in *. destruct IH as [rest <-]; [auto |].
  apply (expects_mul (X t) _ (fun x => x) (fun x => x)); [| auto | easy].
  apply (independent_groups G (eq t) (fun k => In k l) X); eauto using function_of_member.
  - intros k member. split; [auto | congruence].
  - split; [apply rest | intros; now apply product_congr].
Qed.

(** * Doob's inequality for sums *)

Section Walk.
Variable X : R -> Omega -> R.

Definition walk (m : R) (w : Omega) : R := sum (range 1 m) (fun i => X i w).

Lemma walk_empty m w : m < 1 -> walk m w = 0.
Proof. apply sums_to_range_empty. Qed.

Lemma walk_succ m w : whole m -> 0 <= m -> walk (m + 1) w = X (m + 1) w + walk m w.
Proof.
  intros Hm ?. apply (sums_to_range_succ 1 m (fun i => X i w));
    auto using range_summable, whole_IZR; lra.
Qed.

Lemma range_subset m n k : m <= n -> range 1 m k -> range 1 n k.
Proof. intros ? []. split; [easy | lra]. Qed.

Lemma independent_next n U : whole n -> 0 <= n -> independent (range 1 (n + 1)) X ->
  function_of (range 1 n) X U -> independent_pair U (X (n + 1)).
Proof.
  intros Hn ? HX HU. assert (range 1 (n + 1) (n + 1)) by (split; [now apply whole_succ | lra]).
  apply (independent_groups _ (range 1 n) (eq (n + 1)) X _ _ HX); eauto using function_of_member.
  - intros k. apply range_subset. lra.
  - intros k <-. split; [easy | intros []; lra].
Qed.

Lemma independent_earlier m n : m <= n -> independent (range 1 n) X -> independent (range 1 m) X.
Proof.
  intros earlier HX. apply (independent_functions _ _ _ _ HX).
  intros k Hk%(range_subset m n k earlier). eauto using function_of_member.
Qed.

Lemma function_of_walk m n :
  m <= n -> independent (range 1 n) X -> function_of (range 1 n) X (walk m).
Proof.
  intros earlier HX.
  destruct (function_of_sum (range 1 n) (range 1 m) X) as [? same]; eauto using range_subset.
  - apply Countable.countable_whole. now intros j [].
  - split; [easy | intros; apply same; eauto using range_subset].
Qed.

(* Once the walk has reached [t], each step adds its mean. When it first does so, it is at [t] or
   more. *)
Theorem doob t n : whole n -> independent (range 1 n) X ->
  (forall i, range 1 n i -> integrable (X i) /\ 0 <= E (X i)) ->
  0 <= E (fun w => (walk n w - t) * indicator (exists m, range 1 n m /\ walk m w >= t)).
Proof.
  set (reached n w := exists m, range 1 n m /\ walk m w >= t).
  assert (known : forall n, independent (range 1 n) X ->
                  event (reached n) /\
                  function_of (range 1 n) X (fun w => indicator (reached n w))).
  { clear n. intros n HX.
    pose proof (fun m (Hm : range 1 n m) => function_of_walk m n (proj2 (proj2 Hm)) HX) as walks.
    assert (event (reached n)).
    { apply Countable.event_exists_countable; [apply Countable.countable_whole; now intros j [] |].
      intros m [Hm _]%walks. apply (event_ext _ _ (event_le _ _ (random_const t) Hm)).
      intros; lra. }
    repeat split; [easy | now apply random_indicator |]. intros v w same.
    enough (reached n v <-> reached n w) by (split_indicators; tauto).
    split; intros (m & Hm & ?); exists m; pose proof (proj2 (walks m Hm) v w same);
      (split; [easy | lra]). }
  intros Hn HX each.
  enough (integrable (walk n) /\ 0 <= E (fun w => (walk n w - t) * indicator (reached n w)))
    by easy.
  revert HX each. pattern n. apply (whole_induction _ 0); [apply whole_IZR | | | easy]; clear n Hn.
  - intros n empty _ _.
    split; [| apply Req_le_sym]; apply (expects_congr _ _ _ (expects_const 0)); intros w.
    + apply walk_empty. lra.
    + rewrite indicator_false; [ring | intros (m & [] & _); lra].
  - intros n Hn nonneg IH HX each.
    pose proof (independent_earlier n (n + 1) ltac:(lra) HX) as earlier.
    destruct (IH earlier) as [before positive];
      [intros i Hi; apply each, (range_subset n); [lra | easy] |].
    destruct (each (n + 1)) as [step drift]; [split; [now apply whole_succ | lra] |].
    assert (after : integrable (walk (n + 1))).
    { apply (expects_congr _ _ _
        (expects_add _ _ _ _ (expects_self _ step) (expects_self _ before))).
      intros w. now apply walk_succ. }
    split; [easy |]. destruct (known n earlier) as [old past], (known _ HX) as [new _].
    assert (stopped : forall U A, integrable U -> event A ->
    integrable (fun w => (U w - t) * indicator (A w))).
    { intros U A HU.
      apply integrable_restricted, (expects_add _ _ _ _ (expects_self _ HU) (expects_const (- t))).
      }
    destruct (expects_indicator _ old) as [finite chance].
    pose proof (expects_mul _ _ (fun x => x) (fun x =>
      x) (independent_next n _ Hn nonneg HX past) finite step) as gain.
    eapply Rle_trans,
      (expects_le _ _ _ _ (expects_add _ _ _ _ (expects_self _ (stopped _ _ before old)) gain)
                         (expects_self _ (stopped _ _ after new))).
    + cbv beta. rewrite chance. pose proof (Rmult_le_pos _ _ (P_nonneg (reached n)) drift).
      apply Rplus_le_le_0_compat; easy.
    + intros w. cbv beta. pose proof (walk_succ n w Hn nonneg).
      destruct (classic (reached n w)) as [yes | no].
      * rewrite !indicator_true; [lra | | easy]. destruct yes as (m & ? & ?). exists m.
        split; [apply (range_subset n); [lra |] |]; easy.
      * rewrite (indicator_false _ no). split_indicators; [| lra]. destruct r as (m & [Hm ?] & ?).
        destruct (whole_trichotomy m (n + 1) Hm (whole_succ n Hn)) as [? | [-> | ?]]; [| lra ..].
        destruct no. exists m. repeat split; trivial; lra.
Qed.

End Walk.
End Independence.
