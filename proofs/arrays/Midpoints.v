(** Double-doubles: the midpoints of the careful pass. *)

From Exact Require Import Doubles Invariant.
From Flocq Require Import Pff2Flocq.

Ltac rounding z c := let H := fresh "E" in
  assert (H : Rabs z <= c) by bounds; pose proof (rnd_error _ _ H).

Definition represents (h l w : R) := double_double h l /\ h + l = w.

Lemma parts_of h l : double_double h l -> double h /\ Rabs l <= 1.001 * u * Rabs h /\
  0.999 * Rabs h <= Rabs (h + l) <= 1.001 * Rabs h.
Proof.
  intros (Dl & E). assert (Dh : double h) by (rewrite E; auto).
  pose proof (sum_error h l _ Dh Dl (Rle_refl _)) as B. rewrite <- E in B.
  split; auto. clear - B. split_Rabs; lra.
Qed.

Lemma representation l w : double l -> l = w - rnd w -> represents (rnd w) l w.
Proof. intros D E. repeat split; auto; [f_equal |]; lra. Qed.

Lemma exact_sum x y : double x -> double y -> represents (rnd (x + y)) (lost x y) (x + y).
Proof. intros. apply representation; auto using two_sum. Qed.

Lemma exact_fast_sum x y : double x -> double y -> Rabs y <= Rabs x ->
  represents (rnd (x + y)) (fast_lost x y) (x + y).
Proof. intros. apply representation; auto using fast_two_sum. Qed.

Notation upper x := (rnd (rnd (x * 134217729) - rnd (rnd (x * 134217729) - x))).
Notation lower x := (rnd (x - upper x)).
Notation dropped x y := (rnd (rnd (rnd (rnd (rnd (upper x * upper y) - rnd (x * y))
  + rnd (upper x * lower y)) + rnd (lower x * upper y)) + rnd (lower x * lower y))).

Lemma two_product x y : double x -> double y -> x * y = 0 \/ / 2 ^ 969 <= Rabs (x * y) ->
  dropped x y = x * y - rnd (x * y).
Proof.
  intros Dx Dy N.
  destruct (Dekker radix2 (-1074) 53 (fun n => negb (Z.even n)) ltac:(lia) ltac:(lia) x y Dx Dy
              (or_introl eq_refl)) as (E & _).
  change (round radix2 binary64 ZnearestE) with rnd in E.
  replace (bpow radix2 (53 - Z.div2 53) + 1) with 134217729 in E by (simpl; lra).
  assert (U : forall v p, rnd (rnd (v - p) + p) = rnd (p - rnd (p - v))).
  { intros. replace (v - p) with (- (p - v)) by ring. rewrite rnd_opp. f_equal. ring. }
  rewrite !U, (Rplus_comm (- rnd (x * y))) in E. rewrite E at 2. unfold Rminus. ring.
  simpl. lra.
Qed.

Lemma exact_product x y : double x -> double y -> x * y = 0 \/ / 2 ^ 969 <= Rabs (x * y) ->
  represents (rnd (x * y)) (dropped x y) (x * y).
Proof. intros. apply representation. apply double_rnd. now apply two_product. Qed.

Section Operands.
Variables (hx lx hy ly : R).
Hypotheses (Hx : double_double hx lx) (Hy : double_double hy ly).
Notation x := (hx + lx).
Notation y := (hy + ly).

Lemma midpoint_sum : let s := rnd (hx + hy) in let t := rnd (lost hx hy + rnd (lx + ly)) in
  double_double (rnd (s + t)) (lost s t) /\
  Rabs (rnd (s + t) + lost s t - (x + y)) <= u * u * (4 * (Rabs x + Rabs y)).
Proof.
  intros s t. destruct (exact_sum s t) as (D & ->); try apply double_rnd. split; auto.
  destruct (parts_of _ _ Hx) as (Dx & ? & ?), (parts_of _ _ Hy) as (Dy & ? & ?).
  pose proof (abs_between hx). pose proof (abs_between hy).
  pose proof (sum_error hx hy (Rabs hx + Rabs hy) Dx Dy ltac:(bounds)).
  pose proof (sum_error lx ly (1.001 * u * (Rabs hx + Rabs hy)) (proj1 Hx) (proj1 Hy)
    ltac:(bounds)).
  pose proof (sum_error (lost hx hy) (rnd (lx + ly)) (2.01 * u * (Rabs hx + Rabs hy))
                (double_rnd _) (double_rnd _)) as E.
  unfold s, t. rewrite two_sum in E |- * by assumption. specialize (E ltac:(bounds)). bounds.
Qed.

Lemma midpoint_product : moderate hx /\ moderate hy ->
  let p := rnd (hx * hy) in let t := rnd (dropped hx hy + rnd (rnd (hx * ly) + rnd (lx * hy))) in
  double_double (rnd (p + t)) (fast_lost p t) /\
  Rabs (rnd (p + t) + fast_lost p t - x * y) <= u * u * (9 * Rabs (x * y)).
Proof.
  intros ((Mx & _) & (My & _)) p t.
  destruct (parts_of _ _ Hx) as (Dx & Lx & Sx), (parts_of _ _ Hy) as (Dy & Ly & Sy).
  assert (N : / 2 ^ 420 * / 2 ^ 420 <= Rabs hx * Rabs hy) by (apply Rmult_le_compat; lra).
  assert (S : 0.999 * Rabs hx * (0.999 * Rabs hy) <= Rabs x * Rabs y)
    by (apply Rmult_le_compat; lra).
  pose proof (mul_le hx _ _ _ (Rle_refl _) Ly) as A.
  pose proof (mul_le _ hy _ _ Lx (Rle_refl _)) as B.
  pose proof (mul_le _ _ _ _ Lx Ly). clear Lx Ly Sx Sy Mx My.
  pose proof (rnd_error _ _ A). pose proof (rnd_error _ _ B).
  pose proof (rnd_error (hx * hy) _ (Rle_refl _)) as P. pose proof (abs_close _ _ _ P) as C.
  rewrite Rabs_mult in P, C.
  rounding (rnd (hx * ly) + rnd (lx * hy)) (2.01 * u * (Rabs hx * Rabs hy)).
  rounding (hx * hy - rnd (hx * hy) + rnd (rnd (hx * ly) + rnd (lx * hy)))
    (3.02 * u * (Rabs hx * Rabs hy)).
  assert (Dt : double t) by apply double_rnd. revert Dt. unfold t.
  rewrite two_product by (auto; rewrite Rabs_mult; lra). intros Dt.
  destruct (exact_fast_sum p _ (double_rnd _) Dt) as (D & ->). { unfold p. bounds. }
  split. assumption. rewrite Rabs_mult. unfold p. bounds.
Qed.

(** The remainder of [a] after a product [b*c] that is close to it. *)
Lemma remainder_error a b c : double a -> double b -> double c -> / 2 ^ 500 <= Rabs a ->
  Rabs (a - b * c) <= 2.1 * u * Rabs a ->
  let m := rnd (rnd (a - rnd (b * c)) - dropped b c) in
    Rabs (m - (a - b * c)) <= u * Rabs (a - b * c).
Proof.
  clear. intros Da Db Dc N E. pose proof (abs_between a).
  assert (C : Rabs (b * c - a) <= 2.1 * u * Rabs a) by bounds. apply abs_close in C.
  pose proof (rnd_error (b * c) _ (Rle_refl _)) as P. pose proof (abs_close _ _ _ P).
  assert (D : double (a - rnd (b * c))) by (apply difference_exact; auto; bounds).
  pose proof (sum_error _ (- dropped b c) (Rabs (a - b * c)) D (double_opp _ (double_rnd _))) as S.
  rewrite (rnd_exact _ D). rewrite two_product in S |- * by (auto; lra).
  replace (a - rnd (b * c) + _) with (a - b * c) in S by ring.
  replace (a - rnd (b * c) - _) with (a - b * c) by ring. apply S, Rle_refl.
Qed.

Lemma midpoint_quotient : moderate hx /\ moderate hy ->
  let q := rnd (hx / hy) in let m := rnd (rnd (hx - rnd (q * hy)) - dropped q hy) in
  let t := rnd (rnd (rnd (m + lx) - rnd (q * ly)) / hy) in
  double_double (rnd (q + t)) (fast_lost q t) /\
  Rabs (rnd (q + t) + fast_lost q t - x / y) <= u * u * (14 * Rabs (x / y)) /\
  (m = 0 -> lx = 0 -> ly = 0 -> rnd (q + t) + fast_lost q t = x / y).
Proof.
  intros (Mx & My) q m. red in Mx, My.
  destruct (parts_of _ _ Hx) as (Dx & Lx & Sx), (parts_of _ _ Hy) as (Dy & Ly & Sy).
  assert (Z : hy <> 0 /\ y <> 0) by (split; intros Z; rewrite Z, Rabs_R0 in *; lra).
  destruct Z as (Zh & Zy).
  set (Q := hx / hy) in *. assert (EQ : hx = Q * hy) by (unfold Q; now field).
  assert (EX : Rabs hx = Rabs Q * Rabs hy) by now rewrite <- Rabs_mult, <- EQ.
  assert (N : / 2 ^ 840 <= Rabs Q) by (apply (Rmult_le_reg_r (Rabs hy)); lra).
  assert (Eq : Rabs (q - Q) <= 1.001 * u * Rabs Q)
    by (pose proof (rnd_error Q _ (Rle_refl _)); unfold q; lra).
  pose proof (abs_close _ _ _ Eq) as Bq.
  assert (R : Rabs (hx - q * hy) <= 1.001 * u * Rabs hx).
  { pose proof (mul_le _ hy _ _ Eq (Rle_refl _)). bounds. }
  pose proof (remainder_error hx q hy Dx (double_rnd _) Dy ltac:(lra) ltac:(lra)) as Em.
  cbv zeta in Em.
  fold m in Em. assert (Dq : double q) by apply double_rnd. clearbody m q Q.
  pose proof (mul_le q _ (1.001 * Rabs Q) _ ltac:(lra) Ly) as QL. set (n := rnd (rnd (m + lx) - _)).
  assert (En : Rabs (n - (x - q * y)) <= 7.1 * u * u * Rabs hx /\ Rabs n <= 3.02 * u * Rabs hx).
  { clear Sx Sy Bq Eq Ly N My. pose proof (rnd_error _ _ QL).
    rounding (m + lx) (2.003 * u * Rabs hx).
    rounding (rnd (m + lx) - rnd (q * ly)) (3.01 * u * Rabs hx). unfold n. bounds. }
  destruct En as (En & Bn). pose proof (div_le n hy (3.02 * u * Rabs Q) Zh ltac:(lra)) as Bd.
  pose proof (rnd_error _ _ Bd) as Et. intros t. fold t in Et.
  destruct (exact_fast_sum q t Dq (double_rnd _)) as (D & ->). { clear - Et Bd Bq N. bounds. }
  split; [assumption | split].
  - assert (Ed : Rabs (q + n / hy - x / y) <= 10.2 * u * u * Rabs Q).
    { replace (_ - _) with ((n - (x - q * y) + n / hy * ly) / y) by now field. apply div_le; auto.
      pose proof (mul_le _ _ _ _ Bd Ly) as P.
      pose proof (Rmult_le_compat_l _ _ _ (Rabs_pos Q) (proj1 Sy)) as S. clear - P S En EX Mx.
      bounds. }
    assert (C : Rabs (x / y - Q) <= 0.001 * Rabs Q) by (clear - Ed Bd Eq N; bounds).
    apply abs_close in C. clear - C Ed Et N. bounds.
  - intros M0 X0 Y0. unfold t, n. rewrite M0 in *.
    rewrite X0, Y0, Rmult_0_r, !Rplus_0_r, !(rnd_exact 0) by auto.
    unfold Rdiv. rewrite Rminus_0_r, (rnd_exact 0), Rmult_0_l, (rnd_exact 0) by auto.
    replace hx with (q * hy) by (clear - Em; split_Rabs; lra). now field.
Qed.

Lemma midpoint_root : 1 <= hx ->
  let s := rnd (sqrt hx) in let m := rnd (rnd (hx - rnd (s * s)) - dropped s s) in
  let t := rnd (rnd (m + lx) / rnd (2 * Rmax s 1)) in
  double_double (rnd (s + t)) (fast_lost s t) /\
  Rabs (rnd (s + t) + fast_lost s t - sqrt x) <= u * u * (9 * sqrt x) /\
  (m = 0 -> lx = 0 -> rnd (s + t) + fast_lost s t = sqrt x).
Proof.
  clear Hy. intros M s m. destruct (parts_of _ _ Hx) as (Dx & Lx & _).
  rewrite (Rabs_pos_eq hx) in Lx by lra.
  pose proof (sqrt_sqrt hx ltac:(lra)) as QQ.
  assert (Q1 : 1 <= sqrt hx) by (rewrite <- sqrt_1; now apply sqrt_le_1_alt).
  pose proof (rnd_at_least_1 _ Q1) as S1. pose proof (rnd_positive (sqrt hx) ltac:(lra)) as Es.
  fold s in S1, Es.
  assert (R : Rabs (hx - s * s) <= 2.01 * u * hx).
  { assert (A : Rabs (s - sqrt hx) <= 1.001 * u * sqrt hx) by bounds.
    pose proof (mul_le _ (s + sqrt hx) _ (2.001 * sqrt hx) A ltac:(bounds)). bounds. }
  pose proof (remainder_error hx s s Dx (double_rnd _) (double_rnd _)) as Em. cbv zeta in Em.
  fold m in Em.
  rewrite (Rabs_pos_eq hx) in Em by lra. specialize (Em ltac:(lra) ltac:(lra)).
  assert (Ds : double s) by apply double_rnd. clearbody m s. clear QQ Q1 Es.
  rewrite Rmax_left, (rnd_exact (2 * s)); [| | assumption].
  2: { apply (narrow_double (0 + 53)); [| lia | rewrite Rabs_pos_eq; lra].
       apply narrow_mul; try lia. apply (narrow_power 1). now apply double_narrow. }
  set (n := rnd (m + lx)). assert (En : Rabs (n - (x - s * s)) <= 5.1 * u * u * (s * s)).
  { rounding (m + lx) (3.02 * u * hx). unfold n. bounds. }
  pose proof (sqrt_sqrt x ltac:(bounds)) as SS. pose proof (sqrt_pos x) as S0.
  set (S := sqrt x) in *.
  assert (Close : Rabs (S - s) <= 3.03 * u * s).
  { replace (S - s) with ((S * S - s * s) / (S + s)) by (field; lra). apply div_le. lra.
    rewrite (Rabs_pos_eq (S + s)) by lra. assert (0 <= s * S) by (apply Rmult_le_pos; lra).
    bounds. }
  assert (Ed : Rabs (s + n / (2 * s) - S) <= 7.2 * u * u * s /\ Rabs (n / (2 * s)) <= 1.52 * u * s).
  { split; [replace (_ - S) with ((n - (S * S - s * s) + (S - s) * (S - s)) / (2 * s))
      by (field; lra) |].
    all: apply div_le; [lra |]; rewrite (Rabs_pos_eq (2 * s)) by lra.
    all: pose proof (mul_le _ _ _ _ Close Close); bounds. }
  destruct Ed as (Ed & Bd). pose proof (rnd_error _ _ Bd) as Et. intros t. fold t in Et.
  destruct (exact_fast_sum s t Ds (double_rnd _)) as (D & ->).
  { rewrite (Rabs_pos_eq s) by lra. clear - Et Bd S1. bounds. }
  split; [assumption | split].
  - clear - Ed Et Close S1. bounds.
  - intros M0 X0. unfold t, n, S, Rdiv. rewrite M0 in *.
    rewrite X0, !Rplus_0_r, (rnd_exact 0), Rmult_0_l, (rnd_exact 0) by auto.
    replace hx with (s * s) by (clear - Em; split_Rabs; lra). rewrite sqrt_square; lra.
Qed.

End Operands.
