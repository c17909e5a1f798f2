(* An unordered sum may change its guard and its variable, and two such sums may be exchanged. *)

From Coq Require Import Reals Lra Lia List ClassicalEpsilon FunctionalExtensionality.
From Exact Require Import Arithmetic Sums.
Import ListNotations.
Local Open Scope R_scope.

Section Guards.
Context {T : Type}.
Implicit Types (G H : T -> Prop) (f g : T -> R) (l : list T).

Definition select G : list T -> list T :=
  filter (fun k => if excluded_middle_informative (G k) then true else false).

Lemma in_select G l k : In k (select G l) <-> In k l /\ G k.
Proof. unfold select. rewrite filter_In. destruct excluded_middle_informative; easy. Qed.

Lemma within_select G l : NoDup l -> within G (select G l).
Proof. split; [now apply NoDup_filter | now intros k ?%in_select]. Qed.

Lemma total_select G f l : total f (select G l) = total (fun k => indicator (G k) * f k) l.
Proof.
  induction l as [| k l IH]; simpl; [easy |]. rewrite <- IH. split_indicators; simpl; ring.
Qed.

Lemma summable_unguarded G f :
  summable G f <-> summable (fun _ => True) (fun k => indicator (G k) * f k).
Proof.
  split; intros Hf.
  - destruct Hf as [c bounded]. exists c. intros l [distinct _].
    eapply Rle_trans, (bounded _ (within_select G l distinct)). rewrite total_select.
    apply total_le_total. intros k _. split_indicators; split_Rabs; lra.
  - apply (summable_of_abs_le _ _ _ _ Hf). intros k Gk.
    rewrite indicator_true, Rmult_1_l by easy. split; [easy | lra].
Qed.

Lemma sum_unguarded G f : sum (fun _ => True) (fun k => indicator (G k) * f k) = sum G f.
Proof.
  destruct (classic (summable G f)) as [Hf | none].
  - apply has_sum_unique; [now apply (summable_unguarded G) |]. intros eps positive.
    destruct (summable_has_sum G f Hf eps positive) as (core & guarded & close).
    exists core. split; [easy |]. intros l [distinct _] included. rewrite <- total_select.
    apply close; [now apply within_select |]. intros k member. apply in_select; auto.
  - rewrite !sum_unsummable; [easy | easy | now rewrite <- summable_unguarded].
Qed.

Theorem sum_guard_eq G f H g : (forall k, indicator (G k) * f k = indicator (H k) * g k) ->
  (summable G f <-> summable H g) /\ sum G f = sum H g.
Proof.
  intros same%functional_extensionality.
  now rewrite (summable_unguarded G), (summable_unguarded H), <- (sum_unguarded G), same,
    sum_unguarded.
Qed.

Lemma sum_ext G f g : (forall k, G k -> f k = g k) -> sum G f = sum G g.
Proof.
  intros same. apply sum_guard_eq. intros k. split_indicators; [rewrite same |]; easy || lra.
Qed.

Lemma sum_nonneg G f : summable G f -> (forall k, G k -> 0 <= f k) -> 0 <= sum G f.
Proof. intros Hf nonneg. exact (total_le_sum G f [] Hf nonneg (within_nil G)). Qed.

(** * Positive and negative parts *)

Lemma summable_parts G f : summable G f ->
  summable G (fun k => pos_part (f k)) /\ summable G (fun k => neg_part (f k)) /\
  summable G (fun k => Rabs (f k)).
Proof.
  intros Hf. repeat split; apply (summable_of_abs_le _ _ _ _ Hf); intros k Gk; (split; [easy |]).
  all: pose proof (sign_parts (f k)); rewrite Rabs_pos_eq; lra.
Qed.

Lemma sums_to_difference G f g h :
  summable G g -> summable G h -> (forall k, G k -> f k = g k + -1 * h k) ->
  sums_to G f (sum G g + -1 * sum G h).
Proof.
  intros Hg Hh same. destruct (sums_to_add_mul G g (-1) h Hg Hh) as [both <-].
  now apply sums_to_congr.
Qed.

Lemma sum_by_parts G f : summable G f ->
  sum G f = sum G (fun k => pos_part (f k)) + -1 * sum G (fun k => neg_part (f k)).
Proof.
  intros (pos & neg & _)%summable_parts. apply sums_to_difference; trivial.
  intros k _. apply sign_parts.
Qed.

(* A limit of whole numbers is whole. *)
Theorem whole_sum G f : (forall k, G k -> whole (f k)) -> whole (sum G f).
Proof.
  intros each. destruct (classic (summable G f)) as [Hf | none].
  2: { rewrite sum_unsummable by easy. apply whole_IZR. }
  apply whole_iff_floor. destruct (floor_bounds (sum G f)) as [[gap |] next]; [exfalso | easy].
  set (s := sum G f) in *.
  assert (low := summable_has_sum G f Hf (s - floor s) ltac:(lra)).
  assert (high := summable_has_sum G f Hf (floor s + 1 - s) ltac:(lra)).
  destruct (eventually_exists _ _ (eventually_and _ _ _ low high))
    as (l & [_ guarded] & ?%Rabs_def2 & ?%Rabs_def2).
  assert (whole (total f l)) as [z same].
  { clear - each guarded. induction l; simpl in *; auto using whole_IZR, whole_plus. }
  assert (Int_part s < z)%Z by (apply lt_IZR; unfold s, floor in *; lra).
  assert (z < Int_part s + 1)%Z by (apply lt_IZR; rewrite plus_IZR; unfold s, floor in *; lra). lia.
Qed.

End Guards.

(** * Changing the variable *)

Theorem sums_to_bijection {S T} (h : S -> T) (back : T -> S) (G : S -> Prop) (H : T -> Prop) f :
  (forall k, back (h k) = k) -> (forall j, h (back j) = j) -> (forall k, G k <-> H (h k)) ->
  summable H f -> sums_to G (fun k => f (h k)) (sum H f).
Proof.
  intros left right maps Hf.
  assert (image : forall l, within G l -> within H (map h l)).
  { intros l. apply within_map; [congruence | apply maps]. }
  apply has_sum_unique.
  - destruct Hf as [c bounded]. exists c. intros l finite%image%bounded.
    now rewrite total_map in finite.
  - intros eps positive.
    destruct (summable_has_sum H f Hf eps positive) as (core & guarded & close).
    exists (map back core). split.
    + intros k (j & <- & member)%in_map_iff. apply maps. rewrite right. auto.
    + intros l finite included. rewrite <- total_map. apply close; [auto |].
      intros j member. rewrite <- (right j). auto using in_map.
Qed.

(** * Exchanging two sums *)

Lemma sums_to_total {S T} (G : S -> Prop) (f : S -> T -> R) l :
  (forall j, In j l -> summable G (fun k => f k j)) ->
  sums_to G (fun k => total (f k) l) (total (fun j => sum G (fun k => f k j)) l).
Proof.
  induction l as [| j l IH]; simpl; intros each; [apply sums_to_zero |].
  destruct IH as [rest <-]; [auto |]. rewrite <- (Rmult_1_l (sum G (fun k => total _ _))).
  destruct (sums_to_add_mul G (fun k => f k j) 1 _ (each j (or_introl eq_refl)) rest) as [both <-].
  apply sums_to_congr; [easy | intros; ring].
Qed.

(* Each inner sum converges, and so does the sum of them. *)
Definition iterated {S T} (G : S -> Prop) (H : T -> Prop) (f : S -> T -> R) (s : R) : Prop :=
  (forall k, G k -> summable H (f k)) /\ sums_to G (fun k => sum H (f k)) s.

Lemma exchange_le {S T} (G : S -> Prop) (H : T -> Prop) f s :
  (forall k j, 0 <= f k j) -> iterated G H f s ->
  exists t, iterated H G (fun j k => f k j) t /\ t <= s.
Proof.
  intros nonneg [inner [outer <-]].
  assert (columns : forall j, H j -> summable G (fun k => f k j)).
  { intros j Hj. apply (summable_comparison _ _ _ outer); intros k Gk.
    - pose proof (sum_nonneg H (f k) (inner k Gk) (fun j _ => nonneg k j)). specialize (nonneg k j).
      lra.
    - apply term_le_sum; auto. }
  destruct (sum_le_of_total_le H (fun j => sum G (fun k => f k j)) (sum G (fun k => sum H (f k)))).
  - auto using sum_nonneg.
  - intros l finite. destruct (sums_to_total G f l) as [rows <-]; [destruct finite; auto |].
    apply sum_mono; auto using total_le_sum.
  - eexists. repeat split; eassumption.
Qed.

Lemma exchange_nonneg {S T} (G : S -> Prop) (H : T -> Prop) f s :
  (forall k j, 0 <= f k j) -> iterated G H f s -> iterated H G (fun j k => f k j) s.
Proof.
  intros nonneg rows. destruct (exchange_le G H f s nonneg rows) as (t & columns & ?).
  destruct (exchange_le H G _ t (fun j k => nonneg k j) columns) as (u & (_ & _ & again) & ?).
  destruct rows as (_ & _ & first). replace s with t; [easy |].
  change (sum G (fun k => sum H (f k)) = u) in again. lra.
Qed.

Lemma iterated_by_parts {S T} (G : S -> Prop) (H : T -> Prop) f s t :
  iterated G H (fun k j => pos_part (f k j)) s -> iterated G H (fun k j => neg_part (f k j)) t ->
  iterated G H f (s + -1 * t).
Proof.
  intros (pos & Pos & <-) (neg & Neg & <-).
  pose proof (fun k Gk => sums_to_difference H (f k) _ _ (pos k Gk) (neg k Gk)
                            (fun j _ => proj1 (sign_parts (f k j)))) as rows.
  split; [apply rows | apply sums_to_difference; trivial; apply rows].
Qed.

Theorem exchange {S T} (G : S -> Prop) (H : T -> Prop) f :
  (forall k, G k -> summable H (f k)) -> summable G (fun k => sum H (fun j => Rabs (f k j))) ->
  iterated H G (fun j k => f k j) (sum G (fun k => sum H (f k))).
Proof.
  intros inner outer.
  assert (part : forall p : R -> R, (forall x, 0 <= p x <= Rabs x) ->
                 exists s, iterated G H (fun k j => p (f k j)) s).
  { intros p small. assert (rows : forall k, G k -> summable H (fun j => p (f k j))).
    { intros k Gk. apply (summable_of_abs_le _ _ _ _ (inner k Gk)). intros j Hj.
      rewrite Rabs_pos_eq; [split; [easy |] |]; apply small. }
    eexists. repeat split; [exact rows |]. apply (summable_of_abs_le _ _ _ _ outer).
    intros k Gk. split; [easy |]. eapply Rle_trans, Rle_abs.
    rewrite Rabs_pos_eq; [apply sum_mono | apply sum_nonneg]; auto; try (intros; apply small).
    now apply summable_parts, inner. }
  destruct (part pos_part) as [s pos], (part neg_part) as [t neg]; try apply sign_parts.
  destruct (iterated_by_parts G H f s t pos neg) as (_ & _ & ->).
  apply iterated_by_parts; apply exchange_nonneg; trivial; intros; apply sign_parts.
Qed.
