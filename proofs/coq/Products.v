(* Finite sets: their sizes, and the sums and products over them. *)

From Coq Require Import Reals Lra List Permutation ClassicalEpsilon.
From Exact Require Import Arithmetic Sums Rearrangement.
Import ListNotations.
Local Open Scope R_scope.

Section Products.
Context {T : Type}.
Implicit Types (G H : T -> Prop) (f g : T -> R) (l : list T).

(** * Definitions *)

(* The list holds each element that meets the guard, once, and nothing else. *)
Definition lists G l : Prop := NoDup l /\ forall k, In k l <-> G k.

Definition members G : list T :=
  if excluded_middle_informative (exists l, lists G l) then epsilon (inhabits []) (lists G) else [].

Fixpoint product f l : R := match l with [] => 1 | k :: rest => f k * product f rest end.

Definition prod G f : R := product f (members G).

Definition count G : R := sum G (fun _ => 1).

(** * Any such list will do *)

Lemma lists_select G l : NoDup l -> (forall k, G k -> In k l) -> lists G (select G l).
Proof.
  intros distinct all. split; [now apply within_select |]. intros k. rewrite in_select. firstorder.
Qed.

Lemma lists_members G l : lists G l -> lists G (members G).
Proof.
  intros listed. unfold members.
  destruct excluded_middle_informative as [some | []]; [now apply epsilon_spec | eauto].
Qed.

Lemma finite_members G : summable G (fun _ => 1) -> lists G (members G).
Proof.
  intros [l all]%finite_of_summable_one. eapply lists_members.
  apply (lists_select G (nodup (fun i k : T => excluded_middle_informative (i = k)) l)).
  - apply NoDup_nodup.
  - intros k Gk. apply nodup_In. auto.
Qed.

Lemma sums_to_list G f l : lists G l -> sums_to G f (total f l).
Proof.
  intros [distinct same]. revert G same. induction distinct as [| t l fresh _ IH]; intros G same.
  - apply sums_to_empty. now intros k ?%same.
  - simpl. destruct (IH (fun k => In k l)) as [rest <-]; [easy |].
    apply sums_to_insert; trivial. intros k. rewrite <- same. simpl. intuition.
Qed.

Lemma prod_list G f l : lists G l -> prod G f = product f l.
Proof.
  intros listed.
  destruct (lists_members G l listed) as [distinct same], listed as [distinct' same'].
  assert (order : Permutation (members G) l).
  { apply NoDup_Permutation; trivial. intros k. now rewrite same, same'. }
  unfold prod. clear - order. induction order; simpl; try congruence. ring.
Qed.

Lemma prod_infinite G f : ~ (exists l, lists G l) -> prod G f = 1.
Proof. unfold prod, members. now destruct excluded_middle_informative. Qed.

(** * Laws *)

Lemma product_congr f g l : (forall k, In k l -> f k = g k) -> product f l = product g l.
Proof. induction l; simpl; intros; f_equal; auto. Qed.

Lemma product_le f g l : (forall k, In k l -> 0 <= f k <= g k) -> 0 <= product f l <= product g l.
Proof.
  induction l as [| k l IH]; simpl; intros each; [lra |].
  destruct (each k), IH; auto. nra.
Qed.

Lemma product_exp f l : product (fun k => exp (f k)) l = exp (total f l).
Proof. induction l; simpl; [now rewrite exp_0 | rewrite exp_plus; congruence]. Qed.

Lemma product_select G f l :
  product f (select G l) = product (fun k => 1 + indicator (G k) * (f k - 1)) l.
Proof.
  induction l as [| k l IH]; simpl; [easy |]. rewrite <- IH. split_indicators; simpl; ring.
Qed.

Lemma prod_insert G H t f : summable G (fun _ => 1) -> ~ G t -> (forall k, H k <-> k = t \/ G k) ->
  prod H f = f t * prod G f.
Proof.
  intros [distinct same]%finite_members fresh inserted. apply (prod_list H f (t :: members G)).
  split; [constructor; [now rewrite same | easy] |].
  intros k. simpl. rewrite inserted, same. intuition.
Qed.

Lemma whole_count G : whole (count G).
Proof. apply whole_sum. intros. apply whole_IZR. Qed.

End Products.
