(* The infimum of a family of real numbers, over the elements of any type that meet a guard. *)

From Coq Require Import Reals Lra List ClassicalEpsilon.
Local Open Scope R_scope.

Section Infima.

Context {T : Type}.
Implicit Types (G : T -> Prop) (f : T -> R).

(** * Definitions *)

Definition lower_bound G f (b : R) : Prop := forall k, G k -> b <= f k.

Definition has_inf G f : Prop := (exists k, G k) /\ exists b, lower_bound G f b.

Definition is_inf G f (m : R) : Prop := lower_bound G f m /\ forall b, lower_bound G f b -> b <= m.

Definition inf G f : R :=
  if excluded_middle_informative (has_inf G f) then epsilon (inhabits 0) (is_inf G f) else 0.

(** * The infimum exists *)

Theorem inf_is_inf G f : has_inf G f -> is_inf G f (inf G f).
Proof.
  unfold inf. destruct excluded_middle_informative as [_ |]; [| easy].
  intros [[t Gt] bounded]. apply epsilon_spec.
  destruct (completeness (lower_bound G f)) as (m & upper & least); trivial.
  { exists (f t); intros b below; auto. }
  exists m; split; trivial. intros k Gk. apply least; intros b below; auto.
Qed.

Lemma inf_unbounded G f : ~ has_inf G f -> inf G f = 0.
Proof. unfold inf. now destruct excluded_middle_informative. Qed.

Lemma inf_le_term G f t : has_inf G f -> G t -> inf G f <= f t.
Proof. intros [below _]%inf_is_inf; apply below. Qed.

Lemma lower_bound_le_inf G f b :
  (exists k, G k) -> lower_bound G f b -> has_inf G f /\ b <= inf G f.
Proof.
  intros nonempty below. assert (has_inf G f) by (split; eauto).
  split; [| apply inf_is_inf]; trivial.
Qed.

(** * Finite families *)

Lemma list_minimum f t l : exists j, f j <= f t /\ forall k, In k l -> f j <= f k.
Proof.
  induction l as [| i l (j & start & least)]; [exists t; split; [lra | easy] |].
  destruct (Rle_lt_dec (f j) (f i)); [exists j | exists i];
    (split; [lra | intros k [<- | ?%least]; lra]).
Qed.

Lemma has_inf_of_finite G f t l : G t -> (forall k, G k -> In k l) -> has_inf G f.
Proof.
  intros Gt listed. destruct (list_minimum f t l) as (j & _ & least).
  split; [now exists t | exists (f j); intros k Gk; auto].
Qed.

Lemma inf_of_finite G f t l :
  G t -> (forall k, G k -> In k l) -> exists j, G j /\ f j = inf G f.
Proof.
  intros Gt listed.
  assert (exists j, G j /\ forall k, In k l -> G k -> f j <= f k) as (j & Gj & least).
  { clear listed; induction l as [| i l (j & Gj & least)]; [now exists t |].
    destruct (classic (G i /\ f i < f j)) as [[Gi less] | other].
    - exists i; split; [easy |]. intros k [<- | later] Gk; [| specialize (least k later Gk)]; lra.
    - exists j; split; [easy |]. intros k [<- | later] Gk; [apply Rnot_lt_le; tauto | auto]. }
  destruct (lower_bound_le_inf G f (f j)) as [exists_inf below];
    [now exists j | intros k Gk; auto |].
  exists j; split; [easy |]. apply Rle_antisym; [easy | now apply inf_le_term].
Qed.

Lemma minimum_of_finite_sublevel f t l :
  (forall k, f k <= f t -> In k l) -> exists j, forall k, f j <= f k.
Proof.
  intros listed. destruct (list_minimum f t l) as (j & start & least).
  exists j; intros k. destruct (Rle_lt_dec (f k) (f t)); [auto | lra].
Qed.

End Infima.
