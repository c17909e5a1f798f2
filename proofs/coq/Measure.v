(* Kolmogorov's axioms, and the probability [P] of any set of outcomes.

   [P] is the outer measure: the least measure of an event that contains the set. On events it is
   the measure itself. Monotonicity and the union bound hold for all sets, so an upper bound on
   [P] never needs a proof of measurability. *)

From Coq Require Import Reals Lra Lia ClassicalEpsilon.
From Coq Require Import FunctionalExtensionality PropExtensionality.
Open Scope R_scope.

Record Space := {
  outcome :> Type;
  event : (outcome -> Prop) -> Prop;
  measure : (outcome -> Prop) -> R;

  event_true : event (fun _ => True);
  event_not : forall E, event E -> event (fun w => ~ E w);
  event_exists : forall E : nat -> outcome -> Prop,
    (forall k, event (E k)) -> event (fun w => exists k, E k w);

  measure_nonneg : forall E, event E -> 0 <= measure E;
  measure_true : measure (fun _ => True) = 1;
  measure_additive : forall E : nat -> outcome -> Prop,
    (forall k, event (E k)) -> (forall i j w, E i w -> E j w -> i = j) ->
    infinite_sum (fun k => measure (E k)) (measure (fun w => exists k, E k w))
}.
Arguments event {_}.
Arguments measure {_}.

Lemma set_ext {T : Type} (E F : T -> Prop) : (forall w, E w <-> F w) -> E = F.
Proof. intros same. extensionality w. apply propositional_extensionality, same. Qed.

Lemma infinite_sum_le f l s : infinite_sum f l -> (forall n, sum_f_R0 f n <= s) -> l <= s.
Proof.
  intros converges bounded. apply Rnot_lt_le. intros gap.
  destruct (converges (l - s)) as [n near]; [lra |].
  specialize (near n (le_n n)). specialize (bounded n). apply Rabs_def2 in near. lra.
Qed.

Lemma infinite_sum_finite f n : (forall k, (n < k)%nat -> f k = 0) -> infinite_sum f (sum_f_R0 f n).
Proof.
  intros vanishes eps positive. exists n. intros m later.
  replace (sum_f_R0 f m) with (sum_f_R0 f n); [now rewrite R_dist_eq |].
  induction later; [reflexivity |]. simpl. rewrite vanishes by lia. lra.
Qed.

Lemma exists_inv_lt eps : 0 < eps -> exists k, / INR (S k) < eps.
Proof.
  intros positive. destruct (archimed_cor1 eps positive) as [[| k] [small nonzero]]; [lia | eauto].
Qed.

Lemma inv_succ_pos k : 0 < / INR (S k).
Proof. apply Rinv_0_lt_compat, lt_0_INR. lia. Qed.

Section Probability.
Context {Omega : Space}.
Implicit Types E F : Omega -> Prop.

(** * Events *)

Lemma event_ext E F : event E -> (forall w, E w <-> F w) -> event F.
Proof. intros HE same. now rewrite <- (set_ext E F same). Qed.

Lemma event_const (A : Prop) : event (fun _ : Omega => A).
Proof.
  destruct (classic A).
  - apply (event_ext _ _ (event_true _)). tauto.
  - apply (event_ext _ _ (event_not _ _ (event_true _))). tauto.
Qed.

Let pair E F k := match k with 0%nat => E | 1%nat => F | _ => fun _ => False end.

Let event_pair E F : event E -> event F -> forall k, event (pair E F k).
Proof. intros HE HF [| [| k]]; simpl; auto using event_const. Qed.

Let union_pair E F : (fun w => E w \/ F w) = (fun w => exists k, pair E F k w).
Proof.
  apply set_ext. split.
  - intros [? | ?]; [now exists 0%nat | now exists 1%nat].
  - intros [[| [| k]] H]; simpl in H; tauto.
Qed.

Lemma event_or E F : event E -> event F -> event (fun w => E w \/ F w).
Proof. intros HE HF. rewrite union_pair. now apply event_exists, event_pair. Qed.

Lemma event_and E F : event E -> event F -> event (fun w => E w /\ F w).
Proof.
  intros HE HF. apply (event_ext (fun w => ~ (~ E w \/ ~ F w))); [| intros; tauto].
  auto using event_not, event_or.
Qed.

Lemma event_implies E F : event E -> event F -> event (fun w => E w -> F w).
Proof.
  intros HE HF. apply (event_ext (fun w => ~ E w \/ F w)); [| intros; tauto].
  auto using event_not, event_or.
Qed.

Lemma event_forall (E : nat -> Omega -> Prop) :
  (forall k, event (E k)) -> event (fun w => forall k, E k w).
Proof.
  intros HE. apply (event_ext (fun w => ~ exists k, ~ E k w)).
  - apply event_not, event_exists. auto using event_not.
  - split; [apply not_ex_not_all | firstorder].
Qed.

Lemma event_exists_Z (E : Z -> Omega -> Prop) :
  (forall k, event (E k)) -> event (fun w => exists k, E k w).
Proof.
  intros HE. apply (event_ext (fun w => exists i j, E (Z.of_nat i - Z.of_nat j)%Z w)).
  - apply event_exists. intros i. now apply event_exists.
  - split; [intros (i & j & H); eauto |].
    intros [k H]. exists (Z.to_nat k), (Z.to_nat (- k)). now replace (_ - _)%Z with k by lia.
Qed.

(** * The measure of events *)

Lemma measure_false : measure (fun _ : Omega => False) = 0.
Proof.
  (* The empty set is a disjoint union of copies of itself. *)
  pose proof (measure_nonneg _ _ (event_const False)) as nonneg.
  assert (series := measure_additive Omega (fun _ _ => False) (fun _ => event_const _) ltac:(easy)).
  rewrite (set_ext (fun _ => exists _, False) (fun _ => False)) in series by firstorder.
  pose proof (sum_incr _ 1 _ series (fun _ => nonneg)) as twice. simpl in twice. lra.
Qed.

Lemma measure_or E F : event E -> event F -> (forall w, E w -> ~ F w) ->
  measure (fun w => E w \/ F w) = measure E + measure F.
Proof.
  intros HE HF disjoint. rewrite union_pair.
  apply (uniqueness_sum (fun k => measure (pair E F k))).
  - apply measure_additive; [now apply event_pair |].
    intros [| [| i]] [| [| j]] w; simpl; specialize (disjoint w); tauto.
  - apply (infinite_sum_finite (fun k => measure (pair E F k)) 1).
    intros [| [| k]] later; [lia | lia | apply measure_false].
Qed.

Lemma measure_split E F : event E -> event F ->
  measure E = measure (fun w => E w /\ F w) + measure (fun w => E w /\ ~ F w).
Proof.
  intros HE HF. rewrite <- measure_or; auto using event_and, event_not; [| tauto].
  apply f_equal, set_ext. intros w. tauto.
Qed.

Lemma measure_mono E F : event E -> event F -> (forall w, E w -> F w) -> measure E <= measure F.
Proof.
  intros HE HF subset. rewrite (measure_split F E HF HE), (set_ext (fun w => F w /\ E w) E).
  - pose proof (measure_nonneg _ _ (event_and _ _ HF (event_not _ _ HE))). lra.
  - firstorder.
Qed.

Lemma measure_union_bound (E : nat -> Omega -> Prop) s :
  (forall k, event (E k)) -> (forall n, sum_f_R0 (fun k => measure (E k)) n <= s) ->
  measure (fun w => exists k, E k w) <= s.
Proof.
  (* Count each outcome only in the first event that contains it. *)
  intros HE bounded. set (first k w := E k w /\ forall i, (i < k)%nat -> ~ E i w).
  assert (Hfirst : forall k, event (first k)).
  { intros k. apply event_and, event_forall; auto using event_implies, event_const, event_not. }
  rewrite (set_ext _ (fun w => exists k, first k w)).
  - eapply infinite_sum_le; [apply measure_additive; [exact Hfirst |] |].
    + intros i j w [Ei before_i] [Ej before_j].
      destruct (Nat.lt_total i j) as [lt | [eq | gt]]; [now destruct (before_j i) | easy |].
      now destruct (before_i j).
    + intros n. eapply Rle_trans, (bounded n). apply sum_growing. intros k.
      apply measure_mono; auto. now intros w [].
  - intros w. split; [| intros [k []]; eauto].
    intros [k Ek]. induction k as [k IH] using lt_wf_ind.
    destruct (classic (exists i, (i < k)%nat /\ E i w)) as [(i & earlier & Ei) | none]; [eauto |].
    exists k. split; [exact Ek |]. intros i earlier Ei. eauto.
Qed.

(** * The probability of any set *)

Definition covers F E := event F /\ forall w, E w -> F w.

(* Among the events that contain a set, one has the least measure. *)
Lemma exists_hull E : exists F, covers F E /\ forall G, covers G E -> measure F <= measure G.
Proof.
  destruct (completeness (fun x => exists F, covers F E /\ x = - measure F)) as [l [upper least]].
  { exists 0. intros x (F & [HF _] & ->). pose proof (measure_nonneg _ _ HF). lra. }
  { eexists. exists (fun _ => True). repeat split. apply event_true. }
  destruct (choice (fun k F => covers F E /\ measure F < - l + / INR (S k))) as [F HF].
  { intros k. apply NNPP. intros none. pose proof (inv_succ_pos k).
    enough (l <= l - / INR (S k)) by lra.
    apply least. intros x (F & cover & ->). apply Rnot_lt_le. intros small.
    apply none. exists F. split; [exact cover | lra]. }
  assert (meet : event (fun w => forall k, F k w)) by (apply event_forall; apply HF).
  exists (fun w => forall k, F k w). split.
  - split; [exact meet |]. intros w Ew k. now apply HF.
  - intros G cover. apply le_epsilon. intros eps positive.
    destruct (exists_inv_lt eps positive) as [k small], (HF k) as [[Fk _] near].
    assert (- measure G <= l) by (apply upper; eauto).
    pose proof (measure_mono _ _ meet Fk (fun w all => all k)). lra.
Qed.

Definition hull E := proj1_sig (constructive_indefinite_description _ (exists_hull E)).

Definition P E := measure (hull E).

Lemma hull_spec E : covers (hull E) E /\ forall F, covers F E -> P E <= measure F.
Proof. exact (proj2_sig (constructive_indefinite_description _ (exists_hull E))). Qed.

Lemma event_hull E : event (hull E).
Proof. apply hull_spec. Qed.

Lemma subset_hull E w : E w -> hull E w.
Proof. apply hull_spec. Qed.

Lemma P_le_measure E F : event F -> (forall w, E w -> F w) -> P E <= measure F.
Proof. intros HF subset. now apply hull_spec. Qed.

Theorem P_event E : event E -> P E = measure E.
Proof.
  intros HE. apply Rle_antisym; [now apply P_le_measure |].
  apply measure_mono; auto using event_hull, subset_hull.
Qed.

Lemma P_ext E F : (forall w, E w <-> F w) -> P E = P F.
Proof. intros same. now rewrite (set_ext E F same). Qed.

Theorem P_mono E F : (forall w, E w -> F w) -> P E <= P F.
Proof. intros subset. apply P_le_measure; auto using event_hull, subset_hull. Qed.

Lemma P_nonneg E : 0 <= P E.
Proof. apply measure_nonneg, event_hull. Qed.

Lemma P_true : P (fun _ => True) = 1.
Proof. rewrite P_event by apply event_true. apply measure_true. Qed.

Lemma P_false : P (fun _ => False) = 0.
Proof. rewrite P_event by apply event_const. apply measure_false. Qed.

Lemma P_certain E : (forall w, E w) -> P E = 1.
Proof. intros all. rewrite <- P_true. apply P_ext. firstorder. Qed.

Lemma P_impossible E : (forall w, ~ E w) -> P E = 0.
Proof. intros none. rewrite <- P_false. apply P_ext. firstorder. Qed.

Lemma P_le_one E : P E <= 1.
Proof. rewrite <- P_true. now apply P_mono. Qed.

Theorem P_union_bound (E : nat -> Omega -> Prop) (bound : nat -> R) s :
  (forall k, P (E k) <= bound k) -> (forall n, sum_f_R0 bound n <= s) ->
  P (fun w => exists k, E k w) <= s.
Proof.
  intros each total. apply Rle_trans with (measure (fun w => exists k, hull (E k) w)).
  - apply P_le_measure; [apply event_exists; auto using event_hull |].
    intros w [k Ek]. eauto using subset_hull.
  - apply measure_union_bound; [auto using event_hull |].
    intros n. eapply Rle_trans, (total n). now apply sum_growing.
Qed.

Theorem P_or_le E F : P (fun w => E w \/ F w) <= P E + P F.
Proof.
  rewrite union_pair. apply (P_union_bound _ (fun k => P (pair E F k))); [intros; lra |].
  intros [| n]; [simpl; pose proof (P_nonneg F); lra |].
  induction n; [simpl; lra |]. rewrite tech5. simpl (pair _ _ _). rewrite P_false. lra.
Qed.

Theorem one_le_P_add_not E : 1 <= P E + P (fun w => ~ E w).
Proof. rewrite <- (P_certain (fun w => E w \/ ~ E w)) by auto using classic. apply P_or_le. Qed.

Lemma P_split E F : event E -> event F ->
  P E = P (fun w => E w /\ F w) + P (fun w => E w /\ ~ F w).
Proof. intros HE HF. rewrite !P_event; auto using measure_split, event_and, event_not. Qed.

Theorem P_add_not E : event E -> P E + P (fun w => ~ E w) = 1.
Proof.
  intros HE. rewrite <- P_true, (P_split _ E (event_true _) HE). f_equal; apply P_ext; tauto.
Qed.

Lemma P_increasing_union (E : nat -> Omega -> Prop) s :
  (forall k, event (E k)) -> (forall k w, E k w -> E (S k) w) -> (forall k, P (E k) <= s) ->
  P (fun w => exists k, E k w) <= s.
Proof.
  intros events increasing each.
  set (new k := match k with O => E O | S i => fun w => E k w /\ ~ E i w end).
  apply Rle_trans with (P (fun w => exists k, new k w)).
  - apply P_mono. intros w [k Ek]. induction k as [| k IH]; [now exists 0%nat |].
    destruct (classic (E k w)); [auto | now exists (S k)].
  - apply (P_union_bound _ (fun k => P (new k))); [intros; lra |].
    intros n. eapply Rle_trans, (each n). induction n as [| n IH]; simpl; [lra |].
    rewrite (P_split (E (S n)) (E n)), (P_ext (fun w => E (S n) w /\ E n w) (E n)); auto; [lra |].
    intros w. split; [tauto | auto].
Qed.

Theorem space_inhabited : inhabited Omega.
Proof.
  apply NNPP. intros empty. apply R1_neq_R0. rewrite <- P_true.
  apply P_impossible. intros w _. now apply empty.
Qed.

End Probability.
