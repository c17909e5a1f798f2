(* Unordered sums of real numbers, over the elements of any type that meet a guard.

   The sum is the limit of the totals over ever larger finite sets. A family is summable when the
   totals of its absolute values are bounded, and then that limit exists. *)

From Coq Require Import Reals Lra Lia List FinFun ClassicalEpsilon.
Import ListNotations.
Local Open Scope R_scope.

Lemma exists_INR_gt x : exists n, x < INR n.
Proof.
  exists (Z.to_nat (up x)). apply Rlt_le_trans with (IZR (up x)); [apply archimed |].
  rewrite INR_IZR_INZ. apply IZR_le; lia.
Qed.

Section Sums.

Context {T : Type}.
Implicit Types (G H : T -> Prop) (f g : T -> R) (l : list T).

(** * Definitions *)

Fixpoint total f l : R := match l with [] => 0 | k :: rest => f k + total f rest end.

(* The list is a finite set of elements that meet the guard. *)
Definition within G l : Prop := NoDup l /\ forall k, In k l -> G k.

(* [A] holds of every finite set that is large enough. *)
Definition eventually G (A : list T -> Prop) : Prop :=
  exists core, (forall k, In k core -> G k) /\ forall l, within G l -> incl core l -> A l.

Definition has_sum G f (s : R) : Prop :=
  forall eps, 0 < eps -> eventually G (fun l => Rabs (total f l - s) < eps).

Definition summable G f : Prop :=
  exists bound, forall l, within G l -> total (fun k => Rabs (f k)) l <= bound.

Definition sum G f : R :=
  if excluded_middle_informative (summable G f) then epsilon (inhabits 0) (has_sum G f) else 0.

(* [s] is the sum, and the convergence is absolute. *)
Definition sums_to G f (s : R) : Prop := summable G f /\ sum G f = s.

(** * Finite totals *)

Lemma total_app f l l' : total f (l ++ l') = total f l + total f l'.
Proof. induction l; simpl; lra. Qed.

Lemma total_zero l : total (fun _ => 0) l = 0.
Proof. induction l; simpl; lra. Qed.

Lemma total_add f g l : total (fun k => f k + g k) l = total f l + total g l.
Proof. induction l; simpl; lra. Qed.

Lemma total_mul c f l : total (fun k => c * f k) l = c * total f l.
Proof. induction l; simpl; nra. Qed.

Lemma total_add_mul f c g l : total (fun k => f k + c * g k) l = total f l + c * total g l.
Proof. now rewrite total_add, total_mul. Qed.

Lemma total_le_total f g l : (forall k, In k l -> f k <= g k) -> total f l <= total g l.
Proof. induction l; simpl; intros; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma total_congr f g l : (forall k, In k l -> f k = g k) -> total f l = total g l.
Proof. induction l; simpl; intros; f_equal; auto. Qed.

Lemma total_incl f l l' :
  NoDup l -> incl l l' -> (forall k, In k l' -> 0 <= f k) -> total f l <= total f l'.
Proof.
  intros distinct; revert l'.
  induction distinct as [| k l fresh _ IH]; intros l' included nonneg.
  - simpl; rewrite <- (total_zero l'). now apply total_le_total.
  - destruct (in_split k l') as (before & after & ->); [apply included; now left |].
    enough (total f l <= total f (before ++ after)) by (rewrite total_app in *; simpl; lra).
    apply IH; intros i member.
    + destruct (in_elt_inv i k before after) as [-> | ]; [apply included; now right | easy | easy].
    + apply nonneg. rewrite in_app_iff in *; simpl; tauto.
Qed.

Lemma within_nil G : within G [].
Proof. split; [constructor | easy]. Qed.

Lemma within_singleton G t : G t -> within G [t].
Proof. split; [repeat constructor; easy | now intros k [<- | []]]. Qed.

Lemma within_subset G H l : (forall k, G k -> H k) -> within G l -> within H l.
Proof. intros subset [distinct guarded]; split; auto. Qed.

(** * Limits *)

Lemma eventually_and G A B :
  eventually G A -> eventually G B -> eventually G (fun l => A l /\ B l).
Proof.
  intros (a & Ga & HA) (b & Gb & HB). exists (a ++ b); split.
  - intros k [member | member]%in_app_or; auto.
  - intros l finite [? ?]%incl_app_inv; auto.
Qed.

Lemma eventually_impl G (A B : list T -> Prop) :
  eventually G A -> (forall l, within G l -> A l -> B l) -> eventually G B.
Proof. intros (core & guarded & HA) weaken. exists core; auto. Qed.

Lemma eventually_incl G l : within G l -> eventually G (incl l).
Proof. intros [_ guarded]. now exists l. Qed.

Lemma eventually_exists G A : eventually G A -> exists l, within G l /\ A l.
Proof.
  intros (core & guarded & HA).
  set (l := nodup (fun i k : T => excluded_middle_informative (i = k)) core).
  assert (finite : within G l) by (split; [apply NoDup_nodup | intros k ?%nodup_In; auto]).
  exists l; split; [| apply HA]; trivial. intros k; apply nodup_In.
Qed.

Lemma has_sum_le G f s c : has_sum G f s -> eventually G (fun l => total f l <= c) -> s <= c.
Proof.
  intros limit below. apply Rnot_lt_le; intros above.
  assert (near := limit (s - c) ltac:(lra)).
  destruct (eventually_exists _ _ (eventually_and _ _ _ near below)) as (l & _ & close & ?).
  apply Rabs_def2 in close; lra.
Qed.

Lemma has_sum_add_mul G f c g s t :
  has_sum G f s -> has_sum G g t -> has_sum G (fun k => f k + c * g k) (s + c * t).
Proof.
  intros Hf Hg eps positive. assert (Hc := Rabs_pos c).
  set (d := eps / (1 + Rabs c)).
  assert (Hd : 0 < d) by (apply Rdiv_lt_0_compat; lra).
  replace eps with (d + Rabs c * d) by (unfold d; field; lra).
  apply (eventually_impl _ _ _ (eventually_and _ _ _ (Hf d Hd) (Hg d Hd))); intros l _ [? ?].
  replace (_ - _) with ((total f l - s) + c * (total g l - t)) by (rewrite total_add_mul; ring).
  eapply Rle_lt_trans; [apply Rabs_triang |]. rewrite Rabs_mult; nra.
Qed.

Lemma has_sum_congr G f g s : (forall k, G k -> f k = g k) -> has_sum G g s -> has_sum G f s.
Proof.
  intros same limit eps positive.
  apply (eventually_impl _ _ _ (limit eps positive)); intros l [_ guarded].
  rewrite (total_congr f g); auto.
Qed.

Lemma has_sum_mono G f g s t :
  has_sum G f s -> has_sum G g t -> (forall k, G k -> f k <= g k) -> s <= t.
Proof.
  intros Hf Hg below. enough (s + -1 * t <= 0) by lra.
  apply (has_sum_le _ _ _ _ (has_sum_add_mul _ _ (-1) _ _ _ Hf Hg)).
  exists []; split; [easy | intros l [_ guarded] _].
  rewrite total_add_mul. enough (total f l <= total g l) by lra. apply total_le_total; auto.
Qed.

Lemma sum_unsummable G f : ~ summable G f -> sum G f = 0.
Proof. unfold sum. now destruct excluded_middle_informative. Qed.

Lemma has_sum_sum G f : summable G f -> (exists s, has_sum G f s) -> has_sum G f (sum G f).
Proof. unfold sum. destruct excluded_middle_informative; [intros _; apply epsilon_spec | easy]. Qed.

Lemma has_sum_unique G f s : summable G f -> has_sum G f s -> sums_to G f s.
Proof.
  intros Hf limit. split; [exact Hf |]. assert (has_sum G f (sum G f)) by eauto using has_sum_sum.
  apply Rle_antisym; apply (has_sum_mono G f f); auto using Rle_refl.
Qed.

(* Totals of terms that are not negative rise to their least upper bound. *)
Lemma has_sum_of_nonneg G f c :
  (forall k, G k -> 0 <= f k) -> (forall l, within G l -> total f l <= c) ->
  exists s, has_sum G f s.
Proof.
  intros nonneg bounded.
  destruct (completeness (fun x => exists l, within G l /\ x = total f l)) as (s & upper & least).
  { exists c; intros x (l & finite & ->); auto. }
  { exists 0, []; auto using within_nil. }
  exists s; intros eps positive.
  destruct (classic (exists l, within G l /\ s - eps < total f l)) as [(core & Hcore & ?) | none].
  - apply (eventually_impl _ _ _ (eventually_incl _ _ Hcore)); intros l finite included.
    assert (total f l <= s) by (apply upper; eauto).
    assert (total f core <= total f l) by (destruct Hcore, finite; apply total_incl; auto).
    apply Rabs_def1; lra.
  - enough (s <= s - eps) by lra. apply least; intros x (l & finite & ->).
    apply Rnot_lt_le; intros above; eauto.
Qed.

(** * Summable families *)

Lemma summable_of_abs_le G H f g :
  summable H g -> (forall k, G k -> H k /\ Rabs (f k) <= Rabs (g k)) -> summable G f.
Proof.
  intros [c bounded] below. exists c; intros l finite.
  apply Rle_trans with (total (fun k => Rabs (g k)) l).
  - apply total_le_total; intros k member. now apply below, finite.
  - apply bounded, (within_subset G); [apply below | easy].
Qed.

Lemma summable_subset G H f : summable H f -> (forall k, G k -> H k) -> summable G f.
Proof. intros Hf subset. apply (summable_of_abs_le G H f f); auto using Rle_refl. Qed.

Lemma summable_comparison G f g :
  summable G g -> (forall k, G k -> - g k <= f k) -> (forall k, G k -> f k <= g k) -> summable G f.
Proof.
  intros Hg low high. apply (summable_of_abs_le G G f g Hg); intros k Gk; split; trivial.
  apply Rle_trans with (g k); auto using Rabs_le, Rle_abs.
Qed.

Lemma summable_add_mul G f c g :
  summable G f -> summable G g -> summable G (fun k => f k + c * g k).
Proof.
  intros [a Hf] [b Hg]. exists (a + Rabs c * b); intros l finite.
  apply Rle_trans with (total (fun k => Rabs (f k) + Rabs c * Rabs (g k)) l).
  - apply total_le_total; intros k _. rewrite <- Rabs_mult; apply Rabs_triang.
  - rewrite total_add_mul. generalize (Hf l finite) (Hg l finite) (Rabs_pos c); nra.
Qed.

(* [f] is the difference of [|f| + f] and [|f|], neither of which is negative. *)
Theorem summable_has_sum G f : summable G f -> has_sum G f (sum G f).
Proof.
  intros Hf. apply (has_sum_sum _ _ Hf). destruct Hf as [c bounded].
  assert (between : forall k, - Rabs (f k) <= f k <= Rabs (f k)) by (intros; split_Rabs; lra).
  destruct (has_sum_of_nonneg G (fun k => Rabs (f k)) c) as [t Ht]; auto using Rabs_pos.
  destruct (has_sum_of_nonneg G (fun k => Rabs (f k) + 1 * f k) (2 * c)) as [s Hs].
  { intros k _; specialize (between k); lra. }
  { intros l finite%bounded. rewrite total_add_mul.
    enough (total f l <= total (fun k => Rabs (f k)) l) by lra.
    apply total_le_total; intros; apply between. }
  exists (s + -1 * t).
  eapply has_sum_congr; [| apply (has_sum_add_mul _ _ _ _ _ _ Hs Ht)]. intros; simpl; ring.
Qed.

(** * Algebra and order *)

Lemma sums_to_zero G : sums_to G (fun _ => 0) 0.
Proof.
  apply has_sum_unique.
  - exists 0; intros l _. now rewrite Rabs_R0, total_zero; right.
  - intros eps positive. exists []; split; [easy | intros l _ _].
    rewrite total_zero; apply Rabs_def1; lra.
Qed.

Lemma sums_to_add_mul G f c g :
  summable G f -> summable G g -> sums_to G (fun k => f k + c * g k) (sum G f + c * sum G g).
Proof. auto using summable_add_mul, has_sum_unique, has_sum_add_mul, summable_has_sum. Qed.

Lemma sums_to_congr G f g : summable G g -> (forall k, G k -> f k = g k) -> sums_to G f (sum G g).
Proof.
  intros Hg same; apply has_sum_unique.
  - apply (summable_of_abs_le G G f g Hg); intros k Gk. rewrite same; auto using Rle_refl.
  - apply (has_sum_congr G f g); auto using summable_has_sum.
Qed.

Lemma sum_mono G f g :
  summable G f -> summable G g -> (forall k, G k -> f k <= g k) -> sum G f <= sum G g.
Proof. intros Hf Hg. apply has_sum_mono; now apply summable_has_sum. Qed.

Lemma total_le_sum G f l :
  summable G f -> (forall k, G k -> 0 <= f k) -> within G l -> total f l <= sum G f.
Proof.
  intros limit%summable_has_sum nonneg finite. apply Rnot_lt_le; intros above.
  assert (near := limit (total f l - sum G f) ltac:(lra)).
  destruct (eventually_exists _ _ (eventually_and _ _ _ near (eventually_incl _ _ finite)))
    as (l' & [_ guarded] & close%Rabs_def2 & included).
  enough (total f l <= total f l') by lra. destruct finite; apply total_incl; auto.
Qed.

Lemma term_le_sum G f t : summable G f -> (forall k, G k -> 0 <= f k) -> G t -> f t <= sum G f.
Proof.
  intros Hf nonneg Gt. rewrite <- (Rplus_0_r (f t)).
  apply (total_le_sum G f [t]); auto using within_singleton.
Qed.

Lemma sum_le_of_total_le G f c :
  (forall k, G k -> 0 <= f k) -> (forall l, within G l -> total f l <= c) ->
  summable G f /\ sum G f <= c.
Proof.
  intros nonneg bounded. assert (Hf : summable G f).
  { exists c; intros l finite. rewrite (total_congr _ f); auto.
    intros k member. now apply Rabs_pos_eq, nonneg, finite. }
  split; trivial. apply (has_sum_le G f); [now apply summable_has_sum |].
  exists []; split; [easy | auto].
Qed.

Lemma sum_le_of_subset G H f :
  summable H f -> (forall k, H k -> 0 <= f k) -> (forall k, G k -> H k) ->
  summable G f /\ sum G f <= sum H f.
Proof. intros; apply sum_le_of_total_le; eauto using total_le_sum, within_subset. Qed.

(** * Adding terms one at a time *)

Lemma sums_to_empty G f : (forall k, ~ G k) -> sums_to G f 0.
Proof.
  intros empty. destruct (sums_to_zero G) as [zero <-].
  apply sums_to_congr; [easy | now intros k ?%empty].
Qed.

Section Insert.

Variables (G H : T -> Prop) (t : T).
Hypothesis (fresh : ~ G t) (inserted : forall k, H k <-> k = t \/ G k).

Lemma within_remove l :
  within H l -> In t l ->
  exists rest, within G rest /\ incl l (t :: rest) /\ forall f, total f l = f t + total f rest.
Proof.
  intros [distinct guarded] (before & after & ->)%in_split.
  apply NoDup_remove in distinct as [distinct absent].
  exists (before ++ after); repeat split; trivial.
  - intros k member. destruct (proj1 (inserted k)) as [-> | ]; [| easy | easy].
    apply guarded. rewrite in_app_iff in *; simpl; tauto.
  - intros k [-> | ?]%in_elt_inv; simpl; auto.
  - intros f; rewrite !total_app; simpl; ring.
Qed.

Lemma summable_insert f : summable G f -> summable H f.
Proof.
  intros [c bounded]. exists (Rabs (f t) + c); intros l finite.
  destruct (classic (In t l)) as [member | absent].
  - destruct (within_remove l finite member) as (rest & ?%bounded & _ & ->); lra.
  - enough (smaller : within G l) by (generalize (bounded l smaller) (Rabs_pos (f t)); lra).
    destruct finite as [distinct guarded]; split; trivial.
    intros k member. now destruct (proj1 (inserted k) (guarded k member)) as [-> | ].
Qed.

Lemma sums_to_insert f : summable G f -> sums_to H f (f t + sum G f).
Proof.
  intros Hf; apply has_sum_unique; [now apply summable_insert |]. intros eps positive.
  destruct (summable_has_sum G f Hf eps positive) as (core & guarded & close).
  exists (t :: core); split.
  - intros k [<- | member]; apply inserted; auto.
  - intros l finite [member included]%incl_cons_inv.
    destruct (within_remove l finite member) as (rest & smaller & covered & ->).
    replace (_ - _) with (total f rest - sum G f) by ring. apply close; trivial.
    intros k Hk. destruct (covered k (included k Hk)) as [<- | ]; [| easy].
    destruct fresh; auto.
Qed.

End Insert.

(** * Counting *)

Lemma finite_of_summable_one G : summable G (fun _ => 1) -> exists l, forall k, G k -> In k l.
Proof.
  intros [c bounded]. apply NNPP; intros infinite.
  assert (large : forall n, exists l, within G l /\ total (fun _ => Rabs 1) l = INR n).
  { induction n as [| n (l & [distinct guarded] & size)]; [exists []; auto using within_nil |].
    destruct (not_all_ex_not _ _ (not_ex_all_not _ _ infinite l)) as [k [? ?]%imply_to_and].
    exists (k :: l); repeat split; [now constructor | intros i [<- | ?]; auto |].
    rewrite S_INR, <- size, Rabs_R1; simpl; ring. }
  destruct (exists_INR_gt c) as [n above], (large n) as (l & ?%bounded & ?); lra.
Qed.

End Sums.

(** * Changing the variable *)

Lemma total_map {S T} (h : S -> T) f l : total f (map h l) = total (fun k => f (h k)) l.
Proof. induction l; simpl; congruence. Qed.

Lemma within_map {S T} (h : S -> T) (G : S -> Prop) (H : T -> Prop) l :
  (forall i k, h i = h k -> i = k) -> (forall k, G k -> H (h k)) ->
  within G l -> within H (map h l).
Proof.
  intros injective maps [distinct guarded]; split.
  - now apply Injective_map_NoDup.
  - intros j (k & <- & member)%in_map_iff; auto.
Qed.

Lemma sum_le_of_injective {S T} (h : S -> T) (G : S -> Prop) (H : T -> Prop) f :
  (forall i k, h i = h k -> i = k) -> (forall k, G k -> H (h k)) ->
  summable H f -> (forall j, H j -> 0 <= f j) ->
  summable G (fun k => f (h k)) /\ sum G (fun k => f (h k)) <= sum H f.
Proof.
  intros injective maps Hf nonneg. apply sum_le_of_total_le; auto.
  intros l finite. rewrite <- total_map. eauto using total_le_sum, within_map.
Qed.
