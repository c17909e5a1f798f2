(** IEEE 754 doubles as real numbers, and as the 64-bit integers that share their memory.

    Rounding is to nearest, with subnormals. It has no overflow and zero has no sign: a statement
    assumes [finite] of each number whose bits it reads. *)

From Coq Require Export Reals ZArith Lra Lia Psatz List.
From Flocq Require Export Core.
From Flocq Require Import Relative Plus_error Sterbenz Pff2Flocq.
#[global] Open Scope R_scope.

Notation binary64 := (FLT_exp (-1074) 53).
Definition double : R -> Prop := generic_format radix2 binary64.
Definition rnd : R -> R := round radix2 binary64 ZnearestE.
Definition finite (x : R) := Rabs x < bpow radix2 1024.

(** The sign, the mantissa with its leading bit, and the exponent of the last place. *)
Definition decode (s : bool) (m e : Z) : R := (if s then -1 else 1) * (IZR m * bpow radix2 e).
Definition encode (s : bool) (m e : Z) : Z := (e + 1074) * 2 ^ 52 + m - if s then 2 ^ 63 else 0.

Definition bits (x : R) : Z :=
  let e := if Req_bool x 0 then (-1074)%Z else cexp radix2 binary64 x in
  encode (Rlt_bool x 0) (Zfloor (Rabs x * bpow radix2 (- e))) e.

Definition of_bits (n : Z) : R :=
  let field := Z.max 1 (n mod 2 ^ 63 / 2 ^ 52) in
  decode (n <? 0)%Z (n mod 2 ^ 63 - (field - 1) * 2 ^ 52) (field - 1075).

Definition shift_left (n k : Z) : Z := (n * 2 ^ k + 2 ^ 63) mod 2 ^ 64 - 2 ^ 63.

(** Whole numbers, and the power of two by which each is multiplied. *)
Definition table : Set := list Z * Z.
Definition entry (t : table) (j : Z) : R :=
  IZR (nth (Z.to_nat j) (fst t) 0%Z) * bpow radix2 (snd t).

Definition narrow (n : Z) (x : R) := exists m e, x = IZR m * bpow radix2 e /\ (Z.abs m <= 2 ^ n)%Z.
Definition multiple (e : Z) (x : R) := exists m, x = IZR m * bpow radix2 e.

Notation u := (/ 2 ^ 53).
Notation tiny := (/ 2 ^ 1075).

(** * Linear arithmetic with absolute values *)

Lemma abs_between x : 0 <= Rabs x /\ - Rabs x <= x <= Rabs x.
Proof. split_Rabs; lra. Qed.

Ltac bounds :=
  repeat match goal with |- _ /\ _ => split end;
  repeat match goal with H : Rabs _ <= _ |- _ => pose proof (Rabs_le_inv _ _ H); revert H end;
  intros; first [ lra | apply Rabs_le; lra ].

Ltac power := cbn [bpow radix2 radix_val Z.add Z.sub Z.opp]; lra.

Lemma mul_le a b A B : Rabs a <= A -> Rabs b <= B -> Rabs (a * b) <= A * B.
Proof. intros. rewrite Rabs_mult. apply Rmult_le_compat; auto using Rabs_pos. Qed.

Lemma div_le a b c : b <> 0 -> Rabs a <= c * Rabs b -> Rabs (a / b) <= c.
Proof.
  intros Hb H. apply (Rmult_le_reg_r (Rabs b)). now apply Rabs_pos_lt.
  rewrite <- Rabs_mult. now replace (a / b * b) with a by now field.
Qed.

Lemma abs_close a b c : Rabs (a - b) <= c -> Rabs b - c <= Rabs a <= Rabs b + c.
Proof. split_Rabs; lra. Qed.

(** * Rounding *)

#[global] Instance precision_positive : Prec_gt_0 53 := eq_refl.

Lemma double_rnd x : double (rnd x).
Proof. apply generic_format_round; typeclasses eauto. Qed.

Lemma double_0 : double 0.
Proof. apply generic_format_0. Qed.

Lemma double_opp x : double x -> double (- x).
Proof. apply generic_format_opp. Qed.

Lemma double_abs x : double x -> double (Rabs x).
Proof. apply generic_format_abs. Qed.

Lemma rnd_exact x : double x -> rnd x = x.
Proof. apply round_generic; typeclasses eauto. Qed.

Lemma rnd_le x y : x <= y -> rnd x <= rnd y.
Proof. apply round_le; typeclasses eauto. Qed.

Lemma rnd_opp x : rnd (- x) = - rnd x.
Proof. apply round_NE_opp. Qed.

Lemma rnd_error x c : Rabs x <= c -> Rabs (rnd x - x) <= u * c + tiny.
Proof.
  intros H.
  destruct (error_N_FLT radix2 (-1074) 53 eq_refl (fun n => negb (Z.even n)) x)
    as (d & e & Hd & He & _ & E).
  unfold rnd. rewrite E. pose proof (mul_le _ _ _ _ H Hd) as P.
  replace (bpow radix2 _) with (2 * u) in P by (simpl; lra).
  replace (bpow radix2 _) with (2 * tiny) in He by (simpl; lra). bounds.
Qed.

Lemma rnd_nearest x y : double y -> Rabs (rnd x - x) <= Rabs (y - x).
Proof. apply (round_N_pt radix2 binary64). Qed.

Lemma rnd_crude x c : Rabs x <= c -> Rabs (rnd x) <= 2 * c.
Proof. pose proof (rnd_nearest x 0 double_0). split_Rabs; lra. Qed.

(** A sum does not suffer from underflow. *)
Lemma sum_error x y c : double x -> double y -> Rabs (x + y) <= c ->
  Rabs (rnd (x + y) - (x + y)) <= u * c.
Proof.
  intros Hx Hy H.
  destruct (FLT_plus_error_N_ex radix2 (-1074) 53 (fun n => negb (Z.even n)) x y Hx Hy)
    as (d & Hd & E).
  apply (fun H => Rle_trans _ _ _ H (u_rod1pu_ro_le_u_ro _ _)) in Hd.
  unfold rnd. rewrite E. pose proof (mul_le _ _ _ _ H Hd) as P.
  replace (u_ro _ _) with u in P by (unfold u_ro; simpl; lra). bounds.
Qed.

Lemma rnd_positive x : / 2 ^ 960 <= x -> (1 - 1.001 * u) * x <= rnd x <= (1 + 1.001 * u) * x.
Proof. intros. assert (E : Rabs x <= x) by bounds. apply rnd_error in E. bounds. Qed.

Lemma difference_exact x y : double x -> double y -> Rabs (x - y) <= Rabs y / 2 -> double (x - y).
Proof.
  intros Hx Hy H. destruct (Rle_dec 0 y).
  - apply sterbenz; try typeclasses eauto; auto. split_Rabs; lra.
  - replace (x - y) with (- (- x - - y)) by ring. apply double_opp.
    apply sterbenz; try typeclasses eauto; try now apply double_opp. split_Rabs; lra.
Qed.

Lemma even_symmetric n : negb (Z.even n) = negb (negb (Z.even (- (n + 1)))).
Proof. rewrite Z.even_opp, Z.even_add. now destruct (Z.even n). Qed.

Notation lost x y :=
  (rnd (rnd (x - rnd (rnd (x + y) - rnd (rnd (x + y) - x))) + rnd (y - rnd (rnd (x + y) - x)))).
Notation fast_lost x y := (rnd (rnd (x - rnd (x + y)) + y)).

Lemma two_sum x y : double x -> double y -> lost x y = x + y - rnd (x + y).
Proof.
  intros Hx Hy. enough (rnd (x + y) + lost x y = x + y) by lra.
  now apply (TwoSum_correct (-1074) 53 _ ltac:(lia) ltac:(lia) even_symmetric).
Qed.

Lemma fast_two_sum x y : double x -> double y -> Rabs y <= Rabs x ->
  fast_lost x y = x + y - rnd (x + y).
Proof.
  intros Hx Hy H. enough (rnd (x + y) + fast_lost x y = x + y) by lra.
  rewrite (Rplus_comm _ y) at 1. rewrite (Rplus_comm y x), (Rplus_comm (rnd (x - _)) y).
  now apply (Fast2Sum_correct (-1074) 53 _ ltac:(lia) ltac:(lia) even_symmetric).
Qed.

(** In either order of size. *)
Lemma any_two_sum x y : double x -> double y ->
  Rabs (rnd (x + y) + fast_lost x y - (x + y)) <= 1.01 * u * Rabs y /\
  Rabs (fast_lost x y) <= 4 * u * Rabs (x + y).
Proof.
  intros Hx Hy. pose proof (abs_between y). pose proof (abs_between (x + y)).
  pose proof (sum_error x y _ Hx Hy (Rle_refl _)) as E.
  destruct (Rle_dec (Rabs (x + y)) (Rabs y / 2)) as [Near | Far].
  - assert (D : double (x - - y)).
    { apply difference_exact; auto using double_opp. split_Rabs; lra. }
    replace (x - - y) with (x + y) in D by ring. rewrite (rnd_exact _ D).
    replace (x - (x + y)) with (- y) by ring. rewrite (rnd_exact (- y)) by now apply double_opp.
    replace (- y + y) with 0 by ring. rewrite (rnd_exact _ double_0). bounds.
  - destruct (Rle_dec (Rabs y) (Rabs x)). { rewrite fast_two_sum by easy. bounds. }
    assert (Rabs (x + y) <= 2 * Rabs y) by (split_Rabs; lra).
    assert (A : Rabs (x + - rnd (x + y)) <= 1.001 * Rabs y) by bounds.
    apply sum_error in A; auto using double_opp, double_rnd. fold (x - rnd (x + y)) in A.
    assert (B : Rabs (rnd (x - rnd (x + y)) + y) <= 3.1 * u * Rabs (x + y)) by bounds.
    pose proof (sum_error _ _ _ (double_rnd _) Hy B). bounds.
Qed.

(** * Numbers with few bits *)

Lemma multiple_double e x : multiple e x -> (-1074 <= e)%Z -> Rabs x < bpow radix2 (53 + e) ->
  double x.
Proof.
  intros (m & ->) He H. apply generic_format_FLT. exists (Float radix2 m e); try easy.
  apply lt_IZR. simpl Fnum. rewrite abs_IZR, IZR_Zpower by easy.
  rewrite Rabs_mult, bpow_plus, (Rabs_pos_eq (bpow _ _)) in H by apply bpow_ge_0.
  exact (Rmult_lt_reg_r _ _ _ (bpow_gt_0 _ _) H).
Qed.

Lemma multiple_finer e f x : multiple e x -> (f <= e)%Z -> multiple f x.
Proof.
  intros (m & ->) H. exists (m * radix2 ^ (e - f))%Z.
  rewrite mult_IZR, IZR_Zpower, Rmult_assoc, <- bpow_plus by lia. do 2 f_equal. ring.
Qed.

Lemma multiple_add e x y : multiple e x -> multiple e y -> multiple e (x + y).
Proof. intros (m & ->) (n & ->). exists (m + n)%Z. rewrite plus_IZR. ring. Qed.

Lemma multiple_sub e x y : multiple e x -> multiple e y -> multiple e (x - y).
Proof. intros (m & ->) (n & ->). exists (m - n)%Z. rewrite minus_IZR. ring. Qed.

Lemma multiple_whole n e : (e <= 0)%Z -> multiple e (IZR n).
Proof. apply multiple_finer. exists n. simpl. ring. Qed.

Lemma multiple_times e n x : multiple e x -> multiple e (IZR n * x).
Proof. intros (m & ->). exists (n * m)%Z. rewrite mult_IZR. ring. Qed.

Lemma narrow_size n m e : (0 <= n)%Z -> (Z.abs m <= 2 ^ n)%Z ->
  Rabs (IZR m * bpow radix2 e) <= bpow radix2 (n + e).
Proof.
  intros. rewrite bpow_plus. apply mul_le.
  - rewrite <- abs_IZR, <- IZR_Zpower by easy. now apply IZR_le.
  - rewrite Rabs_pos_eq by apply bpow_ge_0. lra.
Qed.

Lemma narrow_multiple n k x : narrow n x -> (0 <= n)%Z -> bpow radix2 k < Rabs x ->
  multiple (k + 1 - n) x.
Proof.
  intros (m & e & -> & Hm) Hn H. apply (multiple_finer e). now exists m.
  enough (k < n + e)%Z by lia. apply (lt_bpow radix2). pose proof (narrow_size n m e Hn Hm). lra.
Qed.

Lemma narrow_mul n k x y : narrow n x -> narrow k y -> (0 <= n)%Z -> (0 <= k)%Z ->
  narrow (n + k) (x * y).
Proof.
  intros (a & e & -> & Ha) (b & f & -> & Hb) Hn Hk. exists (a * b)%Z, (e + f)%Z. split.
  - rewrite mult_IZR, bpow_plus. ring.
  - rewrite Z.abs_mul, Z.pow_add_r by easy. apply Z.mul_le_mono_nonneg; lia.
Qed.

Lemma narrow_power k : narrow 0 (bpow radix2 k).
Proof. exists 1%Z, k. split. ring. easy. Qed.

Lemma narrow_opp n x : narrow n x -> narrow n (- x).
Proof. intros (m & e & -> & H). exists (- m)%Z, e. rewrite opp_IZR. split. ring. lia. Qed.

Lemma multiple_narrow n e x : multiple e x -> (0 <= n)%Z -> Rabs x <= bpow radix2 (n + e) ->
  narrow n x.
Proof.
  intros (m & ->) Hn H. exists m, e. split; auto. apply le_IZR.
  rewrite abs_IZR, (IZR_Zpower radix2) by easy.
  rewrite Rabs_mult, bpow_plus, (Rabs_pos_eq (bpow _ _)) in H by apply bpow_ge_0.
  exact (Rmult_le_reg_r _ _ _ (bpow_gt_0 _ _) H).
Qed.

Lemma double_narrow x : double x -> narrow 53 x.
Proof.
  intros H. apply FLT_format_generic in H; [| easy]. destruct H as [[m e] E Hm _].
  exists m, e. split. easy. simpl in Hm. lia.
Qed.

Lemma narrow_double n x : narrow n x -> (0 <= n <= 53)%Z -> / 2 ^ 1000 <= Rabs x -> double x.
Proof.
  intros (m & e & -> & Hm) Hn H.
  assert (Hm' : (Z.abs m <= 2 ^ 53)%Z) by (pose proof (Z.pow_le_mono_r 2 n 53); lia).
  assert (-1000 <= 53 + e)%Z.
  { apply (le_bpow radix2). pose proof (narrow_size 53 m e ltac:(easy) Hm').
    replace (bpow radix2 (-1000)) with (/ 2 ^ 1000) by (simpl; lra). lra. }
  apply generic_format_FLT. destruct (Z.eq_dec (Z.abs m) (2 ^ 53)).
  - exists (Float radix2 (m / 2) (e + 1)); unfold F2R; simpl Fnum; simpl Fexp.
    + replace m with (m / 2 * 2)%Z at 1 by (Z.div_mod_to_equations; lia).
      rewrite mult_IZR, bpow_plus. change (bpow radix2 1) with 2. ring.
    + change (radix_val radix2) with 2%Z. Z.div_mod_to_equations; lia.
    + lia.
  - exists (Float radix2 m e); simpl Fnum; simpl Fexp; try easy; simpl radix_val; lia.
Qed.

Lemma double_whole n : (Z.abs n < 2 ^ 53)%Z -> double (IZR n).
Proof.
  intros. apply (multiple_double 0). now apply multiple_whole. easy.
  rewrite <- abs_IZR. now apply IZR_lt.
Qed.

Lemma rnd_at_least_1 x : 1 <= x -> 1 <= rnd x.
Proof. intros. rewrite <- (rnd_exact 1) by now apply double_whole. now apply rnd_le. Qed.

(** * Bits *)

Definition standard (m e : Z) :=
  (0 <= m < 2 ^ 53 /\ -1074 <= e <= 971 /\ (2 ^ 52 <= m \/ e = -1074))%Z.

Ltac whole := unfold standard, encode, shift_left in *; Z.div_mod_to_equations; lia.

Lemma of_bits_encode s m e : standard m e -> of_bits (encode s m e) = decode s m e.
Proof.
  intros H. unfold of_bits.
  replace (encode s m e mod 2 ^ 63)%Z with ((e + 1074) * 2 ^ 52 + m)%Z by (destruct s; whole).
  replace (Z.max 1 _) with (e + 1075)%Z by whole. f_equal; try lia.
  destruct s; [apply Z.ltb_lt | apply Z.ltb_ge]; whole.
Qed.

Lemma decompose x : double x -> finite x -> exists m e,
  standard m e /\ Rabs x = IZR m * bpow radix2 e /\ bits x = encode (Rlt_bool x 0) m e.
Proof.
  intros D F. unfold bits. destruct (Req_bool_spec x 0) as [-> | N].
  { exists 0%Z, (-1074)%Z. rewrite Rabs_R0, !Rmult_0_l, (Zfloor_IZR 0). repeat split; auto; lia. }
  set (e := cexp radix2 binary64 x). apply double_abs in D.
  unfold double, generic_format, scaled_mantissa, F2R in D. rewrite cexp_abs in D. fold e in D.
  simpl in D. rewrite Ztrunc_floor in D by (apply Rmult_le_pos; auto using Rabs_pos, bpow_ge_0).
  set (m := Zfloor _) in *. exists m, e. split; [| easy].
  pose proof (bpow_mag_gt radix2 x) as Above. pose proof (bpow_mag_le radix2 x N) as Below.
  pose proof (mag_le_bpow radix2 x 1024 N F). pose proof (bpow_gt_0 radix2 e) as P.
  assert (E : e = Z.max (mag radix2 x - 53) (-1074)) by easy.
  assert (0 <= m)%Z by (apply le_IZR; pose proof (Rabs_pos x); nra).
  assert (m < 2 ^ 53)%Z.
  { apply lt_IZR, (Rmult_lt_reg_r _ _ _ P). rewrite <- D, (IZR_Zpower radix2), <- bpow_plus by easy.
    apply (Rlt_le_trans _ _ _ Above), bpow_le. lia. }
  enough (e <> -1074 -> 2 ^ 52 <= m)%Z by (unfold standard; lia). intros.
  apply le_IZR, (Rmult_le_reg_r _ _ _ P). rewrite <- D, (IZR_Zpower radix2), <- bpow_plus by easy.
  refine (Rle_trans _ _ _ (bpow_le _ _ _ _) Below). lia.
Qed.

Lemma decode_sign x m e : Rabs x = IZR m * bpow radix2 e -> decode (Rlt_bool x 0) m e = x.
Proof. intros E. unfold decode. rewrite <- E. case Rlt_bool_spec; intros; split_Rabs; lra. Qed.

Lemma of_bits_bits x : double x -> finite x -> of_bits (bits x) = x.
Proof.
  intros D F. destruct (decompose x D F) as (m & e & S & E & ->).
  rewrite of_bits_encode by easy. now apply decode_sign.
Qed.

Lemma of_bits_0 : of_bits 0 = 0.
Proof. rewrite (of_bits_encode false 0 (-1074) : _ -> of_bits 0 = _) by whole. unfold decode. ring.
  Qed.

Lemma mask n k : (0 <= k)%Z -> Z.land n (- 2 ^ k) = (n / 2 ^ k * 2 ^ k)%Z.
Proof.
  intros. replace (- 2 ^ k)%Z with (Z.lnot (Z.ones k))
    by (rewrite Z.ones_equiv; unfold Z.lnot; lia).
  now rewrite <- Z.ldiff_land, Z.ldiff_ones_r, Z.shiftl_mul_pow2, Z.shiftr_div_pow2.
Qed.

Lemma sign_mask x : double x -> finite x ->
  Z.shiftr (bits x) 63 = if Rlt_bool x 0 then (-1)%Z else 0%Z.
Proof.
  intros D F. destruct (decompose x D F) as (m & e & S & _ & ->).
  rewrite Z.shiftr_div_pow2 by easy. destruct (Rlt_bool x 0); whole.
Qed.

Notation picked d x y :=
  (of_bits (Z.lxor (bits y) (Z.land (Z.lxor (bits x) (bits y)) (Z.shiftr (bits d) 63)))).

Lemma pick d x y : double d -> finite d -> double x -> finite x -> double y -> finite y ->
  picked d x y = if Rlt_bool d 0 then x else y.
Proof.
  intros. rewrite sign_mask by easy. destruct (Rlt_bool d 0).
  - rewrite Z.land_m1_r, Z.lxor_comm, Z.lxor_assoc, Z.lxor_nilpotent, Z.lxor_0_r.
    now apply of_bits_bits.
  - rewrite Z.land_0_r, Z.lxor_0_r. now apply of_bits_bits.
Qed.

Lemma flip_sign d x : double d -> finite d -> double x -> finite x ->
  of_bits (Z.lxor (bits x) (Z.land (bits d) (-9223372036854775808))) =
    if Rlt_bool d 0 then - x else x.
Proof.
  intros Dd Fd Dx Fx. rewrite (mask _ 63), <- Z.shiftr_div_pow2, sign_mask by easy.
  destruct (Rlt_bool d 0); [| rewrite Z.lxor_0_r; now apply of_bits_bits].
  destruct (decompose x Dx Fx) as (m & e & S & E & ->).
  assert (X : encode true m e = Z.lxor (encode false m e) (- 2 ^ 63)).
  { rewrite <- Z.add_nocarry_lxor. whole. rewrite mask by easy. whole. }
  rewrite <- (decode_sign x m e E) at 2. change (-1 * 2 ^ 63)%Z with (- 2 ^ 63)%Z.
  destruct (Rlt_bool x 0).
  - rewrite X, Z.lxor_assoc, Z.lxor_nilpotent, Z.lxor_0_r, of_bits_encode by easy. unfold decode.
    ring.
  - rewrite <- X, of_bits_encode by easy. unfold decode. ring.
Qed.

Lemma normal_mantissa m e : standard m e -> / 2 ^ 1000 <= IZR m * bpow radix2 e -> (2 ^ 52 <= m)%Z.
Proof.
  intros (M & _ & [N | ->]) H. easy.
  assert (IZR m <= IZR (2 ^ 53)) by (apply IZR_le; lia). simpl in *. lra.
Qed.

(** The first 26 bits. *)
Notation head x := (of_bits (Z.land (bits x) (-134217728))).

Lemma head_spec x : double x -> finite x ->
  narrow 26 (head x) /\ double (head x) /\
  (/ 2 ^ 1000 <= Rabs x -> Rabs (head x - x) <= / 2 ^ 25 * Rabs x) /\ Rabs (head x) <= Rabs x.
Proof.
  intros D F. destruct (decompose x D F) as (m & e & S & E & ->).
  pose proof (decode_sign x m e E) as X. set (s := Rlt_bool x 0) in *. clearbody s.
  rewrite (mask _ 27) by easy. set (k := (m / 2 ^ 27)%Z).
  replace (_ / _ * _)%Z with (encode s (k * 2 ^ 27) e) by (destruct s; unfold k; whole).
  rewrite of_bits_encode by (unfold k; whole). pose proof (bpow_gt_0 radix2 e) as P.
  assert (K : (0 <= k < 2 ^ 26 /\ k * 2 ^ 27 <= m <= k * 2 ^ 27 + 2 ^ 27)%Z) by (unfold k; whole).
  assert (R : 0 <= IZR (k * 2 ^ 27) <= IZR m /\ IZR m <= IZR (k * 2 ^ 27) + IZR (2 ^ 27)).
  { rewrite <- plus_IZR. repeat split; apply IZR_le; lia. }
  change (IZR (2 ^ 27)) with 134217728 in R. repeat split.
  - exists (if s then - k else k)%Z, (27 + e)%Z. split; [| destruct s; lia].
    unfold decode. rewrite bpow_plus, mult_IZR. destruct s; rewrite ?opp_IZR; simpl; lra.
  - assert (double (IZR (k * 2 ^ 27) * bpow radix2 e)).
    { apply generic_format_FLT. exists (Float radix2 (k * 2 ^ 27) e); try apply S. easy.
      cbn [Fnum radix_val radix2]. unfold standard in S. lia. }
    unfold decode. destruct s; [| now rewrite Rmult_1_l].
    replace (-1 * _) with (- (IZR (k * 2 ^ 27) * bpow radix2 e)) by ring. now apply double_opp.
  - rewrite E. intros N. apply normal_mantissa, IZR_le in N; auto. simpl in N.
    rewrite <- X. unfold decode. apply Rabs_le. destruct s; nra.
  - rewrite E. unfold decode. apply Rabs_le. destruct s; nra.
Qed.

#[global] Hint Resolve double_rnd double_opp double_abs double_0 : core.
#[global] Opaque rnd bits of_bits entry.
