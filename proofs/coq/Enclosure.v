(** The kernel's rule [enclose]: the same bisection, with Interval in the place of Arb. *)

From Coq Require Import Reals Lra.
From Flocq Require Raux.
From Interval Require Import Tactic.
From Exact Require Import Arithmetic.
From Exact Require Brackets.
Open Scope R_scope.

Lemma halves {low high x} c : low <= x <= high -> low <= x <= c \/ c <= x <= high.
Proof. lra. Qed.

Ltac cut_at x c :=
  match goal with
  | H : _ <= x <= _ |- _ => apply (halves c) in H; destruct H as [H | H]
  end.

(** * The operations that Interval lacks, in terms of those that it has *)

Lemma floor_Zfloor x : floor x = IZR (Raux.Zfloor x).
Proof.
  unfold floor. apply f_equal, Int_part_unique.
  split; [apply Raux.Zfloor_lb | apply Raux.Zfloor_ub].
Qed.

Lemma min_between {a x b c y d low high} : a <= x <= b -> c <= y <= d ->
  low <= a /\ low <= c /\ (b <= high \/ d <= high) -> low <= Rmin x y <= high.
Proof. unfold Rmin. destruct Rle_dec; lra. Qed.

Lemma max_by_min x y : Rmax x y = - Rmin (- x) (- y).
Proof. unfold Rmin, Rmax. repeat destruct Rle_dec; lra. Qed.

Lemma power_whole x y z : IZR z <= y <= IZR z -> power x y = powerRZ x z.
Proof. intros [low high]. rewrite (Rle_antisym _ _ high low). apply power_IZR. Qed.

(** Settles a relation whose operations Interval knows, by the difference of its sides. *)
Ltac compare bits :=
  lazymatch goal with
  | |- _ = _ => apply Rle_antisym; compare bits
  | |- _ <> _ => first [apply Rlt_not_eq; compare bits | apply Rgt_not_eq; compare bits]
  | |- _ >= _ => apply Rle_ge; compare bits
  | |- _ > _ => apply Rlt_gt; compare bits
  | |- _ <= _ => apply Rminus_le; interval with (i_prec bits)
  | |- _ < _ => apply Rminus_lt; interval with (i_prec bits)
  end.

(** Fails unless Interval knows every operation of [x]. *)
Ltac plain x :=
  lazymatch x with
  | context [power] => fail
  | context [Rmin] => fail
  | context [Rmax] => fail
  | context [floor] => fail
  | _ => idtac
  end.

(** Like [rewrite], which would unfold the other terms of the goal in search of a match. *)
Ltac put equation :=
  lazymatch type of equation with ?x = _ => generalize equation; generalize x; intros ? -> end.

Ltac lesser a b :=
  match goal with
  | _ => let _ := constr:(ltac:(lra) : a <= b) in a
  | _ => b
  end.

(** Puts a new variable in the place of a minimum, with the bounds of the lesser ends. *)
Ltac remove_min x y bits :=
  let X := fresh in let Y := fresh in let B := fresh in
  interval_intro x with (i_prec bits) as X; interval_intro y with (i_prec bits) as Y;
  lazymatch type of (conj X Y) with
  | (?a <= _ <= ?b) /\ (?c <= _ <= ?d) =>
      let low := lesser a c in let high := lesser b d in
      assert (B : low <= Rmin x y <= high) by (apply (min_between X Y); lra)
  end;
  clear X Y; revert B; generalize (Rmin x y); intros ? B.

(** The whole part of a bound as Interval writes it. *)
Ltac whole_part bound :=
  lazymatch bound with
  | IZR ?z => z
  | IZR ?p / IZR ?q => eval vm_compute in (p / q)%Z
  end.

(** A base of any sign has a power once the exponent is seen to be whole, and not huge. *)
Ltac remove_whole_power x y bits :=
  let Y := fresh in
  lazymatch y with
  | IZR (Raux.Zfloor _) => interval_intro y with (i_prec bits) as Y
  | IZR _ => pose proof (conj (Rle_refl y) (Rle_refl y)) as Y
  | _ => interval_intro y with (i_prec bits) as Y
  end;
  lazymatch type of Y with
  | ?low <= _ <= _ =>
      let z := whole_part low in
      lazymatch eval vm_compute in (Z.abs z <? 2 ^ 62)%Z with
      | true => put (power_whole x y z ltac:(lra)); clear Y
      end
  end.

(** Removes one innermost operation. *)
Ltac remove_operation bits :=
  match goal with
  | |- context [floor ?x] => plain x; put (floor_Zfloor x)
  | |- context [Rmax ?x ?y] => plain x; plain y; put (max_by_min x y)
  | |- context [Rmin ?x ?y] => plain x; plain y; remove_min x y bits
  | |- context [power ?x ?y] =>
      plain x; plain y;
      first [remove_whole_power x y bits | put (power_Rpower x y ltac:(compare bits))]
  end.

Ltac settle bits :=
  first [lra | unfold log2, ceil; repeat remove_operation bits; compare bits].

Ltac as_fractions t :=
  eval cbv beta iota delta [Brackets.spans Q2R fst snd QArith_base.Qnum QArith_base.Qden] in t.

(** Puts the variable [x] in the place of [term], with the bounds that a theorem of Brackets.v
    gives. *)
Tactic Notation "bracket" constr(term) ident(x) open_constr(theorem) constr(precision) constr(bits)
  :=
  let B := fresh in
  eassert (B : Brackets.spans _ term);
  [ apply theorem;
    [ apply (Brackets.check_sound precision); vm_cast_no_check (eq_refl true)
    | lazymatch goal with
      | |- _ = _ => settle bits
      | |- ?range => let plain := as_fractions range in change plain; split; settle bits
      end .. ]
  | let range := type of B in let plain := as_fractions range in change plain in B;
    revert B; generalize term; intros x B ].
