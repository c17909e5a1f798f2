(** What a replay needs besides the rules: equal arguments, and terms of type [int] being whole. *)

From Coq Require Import Reals.
From Exact Require Import Vocabulary.
Open Scope R_scope.

Lemma congruent {B} {f g : R -> B} {x y} : f = g -> x = y -> f x = g y.
Proof. now intros -> ->. Qed.

Create HintDb whole.

Ltac is_whole :=
  intros; cbv beta;
  lazymatch goal with
  | |- whole (IZR _) => apply whole_IZR
  | |- whole (floor _) => apply whole_floor
  | |- whole (ceil _) => apply whole_ceil
  | |- whole (indicator _) => apply whole_indicator
  | |- whole (factorial _) => apply whole_factorial
  | |- whole (choose _ _) => apply whole_choose
  | |- whole (count _) => apply whole_count
  | |- whole (count_int _) => apply whole_count
  | |- whole (- _) => apply whole_opp; is_whole
  | |- whole (_ + _) => apply whole_plus; is_whole
  | |- whole (_ - _) => apply whole_minus; is_whole
  | |- whole (_ * _) => apply whole_mult; is_whole
  | |- whole (Rabs _) => apply whole_abs; is_whole
  | |- whole (Rmin _ _) => apply whole_min; is_whole
  | |- whole (Rmax _ _) => apply whole_max; is_whole
  | |- whole (power ?x (IZR ?z)) => apply (whole_power x (Z.to_N z)); is_whole
  | |- _ =>
      first [ assumption
            | match goal with H : context [whole] |- _ => simple apply H; is_whole end
            | solve [trivial with whole] ]
  end.
