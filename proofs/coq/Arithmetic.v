(** The operations of the derivation language that Coq's reals lack, and the basic facts about them.

    Every number is a real. A term of type [int] is a real that is [whole]. *)

From Coq Require Import Reals Lra Lia ClassicalEpsilon.
Open Scope R_scope.

Definition whole (x : R) : Prop := exists z : Z, x = IZR z.

Definition floor (x : R) : R := IZR (Int_part x).
Definition ceil (x : R) : R := - floor (- x).
Definition log2 (x : R) : R := ln x / ln 2.

(** [x^y]: repeated multiplication if [y] is whole, so that [0^0 = 1]; otherwise [exp (y * ln x)]
    for positive [x], and zero for [x = 0]. *)
Definition power (x y : R) : R :=
  if Req_EM_T y (floor y) then powerRZ x (Int_part y)
  else if Rlt_dec 0 x then Rpower x y else 0.

Definition indicator (A : Prop) : R := if excluded_middle_informative A then 1 else 0.

(** The positive and the negative part of a number. *)
Definition pos_part (x : R) : R := Rmax x 0.
Definition neg_part (x : R) : R := Rmax (- x) 0.

(** * Indicators and parts *)

Lemma indicator_true (A : Prop) : A -> indicator A = 1.
Proof. unfold indicator. now destruct excluded_middle_informative. Qed.

Lemma indicator_false (A : Prop) : ~ A -> indicator A = 0.
Proof. unfold indicator. now destruct excluded_middle_informative. Qed.

Ltac split_indicators := unfold indicator; repeat destruct excluded_middle_informative.

Lemma sign_parts x :
  x = pos_part x + -1 * neg_part x /\ 0 <= pos_part x <= Rabs x /\ 0 <= neg_part x <= Rabs x.
Proof. unfold pos_part, neg_part, Rmax. repeat destruct Rle_dec; split_Rabs; lra. Qed.

(** * Rounding *)

Lemma floor_bounds x : floor x <= x < floor x + 1.
Proof. unfold floor. destruct (base_Int_part x). lra. Qed.

Lemma Int_part_unique x z : IZR z <= x < IZR z + 1 -> Int_part x = z.
Proof.
  intros H. pose proof (floor_bounds x) as B. unfold floor in B.
  assert (Int_part x < z + 1)%Z by (apply lt_IZR; rewrite plus_IZR; lra).
  assert (z < Int_part x + 1)%Z by (apply lt_IZR; rewrite plus_IZR; lra).
  lia.
Qed.

Lemma Int_part_IZR z : Int_part (IZR z) = z.
Proof. apply Int_part_unique. lra. Qed.

Lemma floor_IZR z : floor (IZR z) = IZR z.
Proof. unfold floor. now rewrite Int_part_IZR. Qed.

(** * Powers *)

Lemma power_IZR x z : power x (IZR z) = powerRZ x z.
Proof.
  unfold power. rewrite floor_IZR, Int_part_IZR. now destruct (Req_EM_T (IZR z) (IZR z)).
Qed.

Lemma power_INR x n : power x (INR n) = x ^ n.
Proof. now rewrite INR_IZR_INZ, power_IZR, pow_powerRZ. Qed.

Lemma power_two x : power x 2 = x ^ 2.
Proof. apply (power_IZR x 2). Qed.

Lemma power_Rpower x y : 0 < x -> power x y = Rpower x y.
Proof.
  intros H. unfold power. destruct (Req_EM_T y (floor y)) as [E | _].
  - rewrite powerRZ_Rpower by exact H. now f_equal.
  - now destruct (Rlt_dec 0 x).
Qed.

(** * Whole numbers *)

Lemma whole_IZR z : whole (IZR z).
Proof. now exists z. Qed.

Lemma whole_floor x : whole (floor x).
Proof. apply whole_IZR. Qed.

Lemma whole_opp x : whole x -> whole (- x).
Proof. intros [z ->]. rewrite <- opp_IZR. apply whole_IZR. Qed.

Lemma whole_ceil x : whole (ceil x).
Proof. apply whole_opp, whole_floor. Qed.

Lemma whole_plus x y : whole x -> whole y -> whole (x + y).
Proof. intros [m ->] [n ->]. rewrite <- plus_IZR. apply whole_IZR. Qed.

Lemma whole_minus x y : whole x -> whole y -> whole (x - y).
Proof. intros [m ->] [n ->]. rewrite <- minus_IZR. apply whole_IZR. Qed.

Lemma whole_mult x y : whole x -> whole y -> whole (x * y).
Proof. intros [m ->] [n ->]. rewrite <- mult_IZR. apply whole_IZR. Qed.

Lemma whole_abs x : whole x -> whole (Rabs x).
Proof. intros [z ->]. rewrite <- abs_IZR. apply whole_IZR. Qed.

Lemma whole_min x y : whole x -> whole y -> whole (Rmin x y).
Proof. now apply Rmin_case. Qed.

Lemma whole_max x y : whole x -> whole y -> whole (Rmax x y).
Proof. now apply Rmax_case. Qed.

Lemma whole_INR n : whole (INR n).
Proof. rewrite INR_IZR_INZ. apply whole_IZR. Qed.

Lemma whole_indicator A : whole (indicator A).
Proof. split_indicators; apply whole_IZR. Qed.

Lemma whole_iff_floor x : whole x <-> floor x = x.
Proof. split; [intros [z ->]; apply floor_IZR | intros <-; apply whole_floor]. Qed.

Lemma whole_nonneg x : whole x -> 0 <= x -> exists n, x = INR n.
Proof.
  intros [z ->] nonneg%le_IZR. exists (Z.to_nat z). now rewrite INR_IZR_INZ, Z2Nat.id.
Qed.

Lemma whole_pow x n : whole x -> whole (x ^ n).
Proof. intros [z ->]. rewrite pow_IZR. apply whole_IZR. Qed.

Lemma whole_power x (n : N) : whole x -> whole (power x (IZR (Z.of_N n))).
Proof. rewrite <- N_nat_Z, <- INR_IZR_INZ, power_INR. apply whole_pow. Qed.
