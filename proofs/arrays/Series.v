(** What the logarithm and the exponential share: a short series, and the check of a table. *)

From Exact Require Import Doubles.
From Interval Require Import Tactic Specific_bigint Specific_ops Float_full Interval Xreal.

Notation horner w c2 c3 c4 c5 :=
  (rnd (rnd (w * w) * rnd (rnd (rnd (rnd (rnd (rnd (c5 * w) + c4) * w) + c3) * w) + c2))).

Lemma horner_step w p P c : Rabs w <= 1.002 / 2 ^ 12 -> Rabs c <= / 2 ->
  Rabs (p - P) <= 0.51 * u /\ Rabs P <= 0.501 ->
  Rabs (rnd (rnd (p * w) + c) - (P * w + c)) <= 0.51 * u /\ Rabs (P * w + c) <= 0.501.
Proof.
  intros W C (E & B). pose proof (mul_le _ _ _ _ E W). pose proof (mul_le _ _ _ _ B W).
  pose proof (rnd_error (p * w) (/ 2 ^ 12) ltac:(bounds)).
  pose proof (rnd_error (rnd (p * w) + c) 0.501 ltac:(bounds)). bounds.
Qed.

(** The series is summed at [w], and compared with its exact value at [W]. *)
Lemma series w W c2 c3 c4 c5 : Rabs W <= 1.001 / 2 ^ 12 -> Rabs (w - W) <= 1.05 / 2 ^ 65 ->
  Rabs c2 <= / 2 -> Rabs c3 <= / 2 -> Rabs c4 <= / 2 -> Rabs c5 <= / 2 ->
  Rabs (horner w c2 c3 c4 c5 - W * W * (((c5 * W + c4) * W + c3) * W + c2)) <= 5.3 / 2 ^ 78 /\
  Rabs (horner w c2 c3 c4 c5) <= 1.01 / 2 ^ 25.
Proof.
  intros HW E C2 C3 C4 C5. assert (Hw : Rabs w <= 1.002 / 2 ^ 12) by bounds.
  destruct (horner_step w _ _ c2 Hw C2
    (horner_step w _ _ c3 Hw C3 (horner_step w c5 c5 c4 Hw C4 ltac:(bounds))))
    as (A & B).
  set (P := ((c5 * w + c4) * w + c3) * w + c2) in *. set (p := rnd (_ + c2)) in *. clearbody p.
  assert (D : Rabs (w * w * P - W * W * (((c5 * W + c4) * W + c3) * W + c2)) <=
    1.05 / 2 ^ 65 * (1.005 / 2 ^ 12)).
  { replace (_ - _) with ((w - W) * (c2 * (w + W) + c3 * (w * w + w * W + W * W) +
      c4 * (w + W) * (w * w + W * W) + c5 *
        (w ^ 4 + w ^ 3 * W + w * w * W * W + w * W ^ 3 + W ^ 4)))
      by (unfold P; ring).
    apply mul_le. easy. clear A B. interval. }
  set (F := W * W * _) in *. clearbody P F. pose proof (mul_le _ _ _ _ Hw Hw) as S.
  pose proof (rnd_error _ _ S) as ES. assert (Hp : Rabs p <= 0.502) by bounds.
  pose proof (mul_le _ _ _ _ ES Hp). pose proof (mul_le _ _ _ _ S A).
  pose proof (mul_le _ _ _ _ S B).
  pose proof (rnd_error (rnd (w * w) * p) (1.007 / 2 ^ 25) ltac:(bounds)). bounds.
Qed.

Lemma exp_small d : Rabs d <= / 2 ^ 47 -> Rabs (exp d - 1) <= (1 + / 2 ^ 46) * Rabs d.
Proof.
  intros H. pose proof (exp_ineq1_le d). pose proof (exp_ineq1_le (- d)). pose proof (exp_pos d).
  assert (exp (- d) * exp d = 1) by (rewrite <- exp_plus, <- exp_0; f_equal; ring).
  assert ((1 - d) * exp d <= 1) by nra. split_Rabs; nra.
Qed.

Lemma ln_small v t a : 0 < v -> 0 <= a <= / 2 ^ 47 -> Rabs (t - v) <= a * Rabs v ->
  0 < t /\ Rabs (ln t - ln v) <= (1 + / 2 ^ 46) * a.
Proof.
  intros V A H. rewrite (Rabs_pos_eq v) in H by lra. apply Rabs_le_inv in H.
  assert (P : 0 < t) by nra. split. easy. set (d := ln t - ln v).
  assert (exp d * v = t /\ exp (- d) * t = v) as (E1 & E2).
  { rewrite <- (exp_ln t), <- (exp_ln v), <- !exp_plus by easy. unfold d. split; f_equal; ring. }
  pose proof (exp_ineq1_le d). pose proof (exp_ineq1_le (- d)). clearbody d.
  assert (d <= a) by (apply (Rmult_le_reg_r v); nra).
  assert (- d * t <= a * v) by nra. assert (v <= (1 + / 2 ^ 46) * t) by nra.
  assert (- d <= (1 + / 2 ^ 46) * a) by (apply (Rmult_le_reg_r t); nra). bounds.
Qed.

(** * Tables, by interval arithmetic on every entry *)

Module F := SpecificFloat BigIntRadix2.
Module I := FloatIntervalFull F.
Module J := IntervalExt I.

Inductive formula :=
  | Scaled (m e : Z) | Plus (a b : formula) | Minus (a b : formula) | Times (a b : formula)
  | Ln (a : formula) | Exp (a : formula) | Abs (a : formula).

Fixpoint meaning (f : formula) : R := match f with
  | Scaled m e => IZR m * bpow radix2 e
  | Plus a b => meaning a + meaning b | Minus a b => meaning a - meaning b
  | Times a b => meaning a * meaning b
  | Ln a => ln (meaning a) | Exp a => exp (meaning a) | Abs a => Rabs (meaning a)
  end.

Definition precision := F.PtoP 100.

Fixpoint enclosure (f : formula) := match f with
  | Scaled m e => I.mul precision (I.fromZ precision m)
    (I.power_int precision (I.fromZ precision 2) e)
  | Plus a b => I.add precision (enclosure a) (enclosure b)
  | Minus a b => I.sub precision (enclosure a) (enclosure b)
  | Times a b => I.mul precision (enclosure a) (enclosure b)
  | Ln a => I.ln precision (enclosure a) | Exp a => I.exp precision (enclosure a)
  | Abs a => I.abs (enclosure a)
  end.

Lemma enclosure_correct f : contains (I.convert (enclosure f)) (Xreal (meaning f)).
Proof.
  induction f; cbn [enclosure meaning].
  - apply J.mul_correct. apply I.fromZ_correct. rewrite bpow_powerRZ.
    apply (J.power_int_correct precision e), I.fromZ_correct.
  - now apply J.add_correct.
  - now apply J.sub_correct.
  - now apply J.mul_correct.
  - now apply J.ln_correct.
  - now apply J.exp_correct.
  - now apply J.abs_correct.
Qed.

(** Whether |f| <= 2^e. *)
Definition within (e : Z) (f : formula) :=
  match I.sign_large (enclosure (Minus (Scaled 1 e) (Abs f))) with Xgt => true | _ => false end.

Lemma within_correct e f : within e f = true -> Rabs (meaning f) <= bpow radix2 e.
Proof.
  unfold within. set (g := Minus _ _). pose proof (I.sign_large_correct (enclosure g)) as S.
  destruct (I.sign_large _); try easy. intros _. destruct (S _ (enclosure_correct g)) as (_ & P).
  cbn [proj_val proj_fun meaning g] in P. lra.
Qed.

Definition at_place (t : table) (j : Z) := Scaled (nth (Z.to_nat j) (fst t) 0%Z) (snd t).

Lemma at_place_correct t j : meaning (at_place t j) = entry t j.
Proof. reflexivity. Qed.

Lemma entry_multiple t j e : (e <=? snd t)%Z = true -> multiple e (entry t j).
Proof.
  intros H. apply (multiple_finer (snd t)); [| lia]. rewrite <- at_place_correct. eexists.
  reflexivity.
Qed.

Definition everywhere (test : Z -> bool) :=
  forallb (fun n => test (Z.of_nat n)) (seq 0 (Z.to_nat 2048)).

Lemma everywhere_correct test j : everywhere test = true -> (0 <= j < 2048)%Z -> test j = true.
Proof.
  unfold everywhere. rewrite forallb_forall. intros H J. rewrite <- (Z2Nat.id j) by easy.
  apply H, in_seq. lia.
Qed.
