(** The exponential, with its table. *)

From Exact Require Import Doubles Invariant Tables Series.
From Interval Require Import Tactic.

Lemma exp_table j : (0 <= j < 2048)%Z -> let c := entry table2 j in let d := entry table3 j in
  multiple (-25) c /\ Rabs c <= 2 /\ Rabs d <= / 2 ^ 26 /\
    Rabs (c + d - exp (IZR j / 2048 * ln 2)) <= / 2 ^ 78.
Proof.
  intros J c d. split. now apply entry_multiple.
  assert (0 <= IZR j <= 2047) by (split; apply IZR_le; lia).
  pose (excess j := Minus (Plus (at_place table2 j) (at_place table3 j))
                          (Exp (Times (Scaled j (-11)) (Ln (Scaled 2 0))))).
  apply (everywhere_correct
    (fun j => within (-26) (at_place table3 j) && within (-78) (excess j))%bool) in J;
    [| vm_cast_no_check (eq_refl true)].
  apply andb_prop in J as (A & B). apply within_correct in A, B. unfold excess in B.
  cbn [meaning] in B. rewrite !at_place_correct in *. fold c d in A, B.
  replace (IZR j * _) with (IZR j / 2048) in B by (simpl; lra). simpl bpow in *.
  rewrite Rmult_1_r in B.
  set (x := IZR j) in *.
  assert (0 <= exp (x / 2048 * ln 2) <= 1.9999) by (clear - H; split; interval). bounds.
Qed.

Notation shift := 6755399443150848 (only parsing).
Notation whole_shift := 6755399443150848%Z (only parsing).

(** Adding the shift rounds to a whole number [k], whose bits give the index and the power of
    two. *)
Lemma shifted y : Rabs y <= 1832000 -> let s := rnd (y + shift) in finite s -> exists k,
  Rabs (IZR k - y) <= / 2 /\ rnd (s - shift) = IZR k /\ Z.land (bits s) 2047 = (k mod 2048)%Z /\
  of_bits (shift_left (Z.shiftr (bits s) 11) 52) = bpow radix2 (k / 2048) /\ (-895 <= k / 2048)%Z.
Proof.
  intros Y s F. assert (Near : Rabs (s - (y + shift)) <= / 2).
  { pose proof (Znearest_half (fun n => negb (Z.even n)) (y + shift)) as H.
    set (n := ZnearestE _) in H.
    eapply Rle_trans. apply (rnd_nearest _ (IZR n)). 2: bounds.
    apply double_whole, lt_IZR. rewrite abs_IZR. simpl. apply Rabs_lt. bounds. }
  destruct (decompose s (double_rnd _) F) as (m & e & S & E & ->).
  rewrite Rabs_pos_eq in E by bounds. rewrite Rlt_bool_false by bounds.
  assert (N : (2 ^ 52 <= m)%Z) by (apply (normal_mantissa m e); auto; bounds).
  assert (M : 4503599627370496 <= IZR m <= 9007199254740992) by (split; apply IZR_le; whole).
  assert (B : 6e15 <= IZR m * bpow radix2 e <= 7e15) by bounds. assert (e = 0%Z) as ->.
  { clear - M B. enough (-1 < e < 1)%Z by lia. split; apply (lt_bpow radix2); simpl; nra. }
  simpl in E. exists (m - whole_shift)%Z.
  assert (K : (-1832001 <= m - whole_shift <= 1832001)%Z)
    by (split; apply le_IZR; rewrite minus_IZR; bounds).
  repeat split; try whole.
  - rewrite minus_IZR. bounds.
  - replace (s - shift) with (IZR (m - whole_shift)) by (rewrite minus_IZR; lra).
    apply rnd_exact, double_whole. lia.
  - rewrite (Z.land_ones _ 11) by easy. whole.
  - rewrite Z.shiftr_div_pow2 by easy. set (n := ((m - whole_shift) / 2048)%Z).
    replace (shift_left _ _) with (encode false (2 ^ 52) (n - 52)).
    + rewrite of_bits_encode by (unfold n; whole). unfold decode.
      rewrite (IZR_Zpower radix2), <- bpow_plus, Rmult_1_l by easy. f_equal. ring.
    + replace (encode false m 0 / 2 ^ 11)%Z with (n + 1023 + 1075 * 2 ^ 41 + 2 ^ 40)%Z
        by (unfold n; whole).
      assert (-895 <= n <= 895)%Z by (unfold n; whole). clearbody n. unfold shift_left, encode.
      rewrite <- (Z.mod_unique_pos _ _ (1075 * 2 ^ 29 + 2 ^ 28) ((n + 1023) * 2 ^ 52 + 2 ^ 63));
        lia.
Qed.

Notation inverse := (3248660424278399 / 2 ^ 40).
Notation unit_head := (372130559 / 2 ^ 40).
Notation unit_tail := (-3250300606318355 / 2 ^ 97).

(** The argument less [k] units, as [z + rest]. *)
Lemma reduced K x tx k : K <= 1.01 -> holds K x tx -> Rabs (near x) <= 620 ->
  Rabs (IZR k - rnd (near x * inverse)) <= / 2 ->
  let W := value x - IZR k * (ln 2 / 2048) in
  let z := rnd (hi x - rnd (IZR k * unit_head)) in
  let rest := rnd (lo x - rnd (IZR k * unit_tail)) in
  Rabs W <= 1.6923e-4 /\ Rabs rest <= T * (Rabs (value x) + 0.34) /\
  Rabs (z + rest - W) <= u * T * (Rabs (value x) + 1.2).
Proof.
  intros HK Hx N Hk W z rest. operand HK Hx. set (X := Rabs (value x)) in *.
  pose proof (rnd_error (near x * inverse) 1832000 ltac:(bounds)).
  assert (Bk : Rabs (IZR k) <= 1832001) by bounds.
  assert (U : Rabs (unit_head + unit_tail - ln 2 / 2048) <= / 2 ^ 98)
    by (clear; interval with (i_prec 120)).
  pose proof (mul_le _ _ _ _ Bk U) as KU. clear U.
  pose proof (rnd_error (IZR k * unit_tail) (0.32 * T) ltac:(bounds)).
  pose proof (rnd_error (lo x - rnd (IZR k * unit_tail)) (T * (X + 0.33)) ltac:(bounds)).
  assert (Mk : multiple (-40) (IZR k * unit_head))
    by (apply multiple_times; exists 372130559%Z; simpl; lra).
  enough (z = hi x - IZR k * unit_head) as -> by (unfold W, rest; bounds).
  unfold z. rewrite (rnd_exact (IZR k * _))
    by (apply (multiple_double _ _ Mk); [easy | simpl; apply Rabs_lt; bounds]).
  apply rnd_exact. destruct (Z.eq_dec k 0) as [-> | Z]. { now rewrite Rmult_0_l, Rminus_0_r. }
  assert (IZR k <= -1 \/ 1 <= IZR k)
    by (destruct (Z_lt_dec k 0); [left | right]; apply IZR_le; lia).
  apply (multiple_double (-65)); [| easy | simpl; apply Rabs_lt; bounds].
  apply multiple_sub; [| now apply (multiple_finer (-40))].
  apply (narrow_multiple 53 (-13)); auto using double_narrow. easy.
  assert (C : Rabs (hi x - value x) <= T * X) by bounds. apply abs_close in C. fold X in C. simpl.
  bounds.
Qed.

Lemma exp_series W : Rabs W <= 1.6923e-4 -> Rabs (exp W - 1 - W - W * W *
  (((4803839602528529 / 2 ^ 59 * W + 6004799503160661 / 2 ^ 57) * W + 6004799503160661 / 2 ^ 55) * W
    + 1 / 2 ^ 1))
  <= / 2 ^ 82.
Proof. intros H. apply Rabs_le_inv in H. interval with (i_taylor W, i_degree 8, i_prec 110). Qed.

Notation first_part z rest := (rnd (rnd (rnd (z + rest) + 134217729) - 134217728)).
Notation second_part z rest :=
  (rnd (rnd (rnd (z - rnd (first_part z rest - 1)) + rest) + horner (rnd (z + rest))
  (1 / 2 ^ 1) (6004799503160661 / 2 ^ 55) (6004799503160661 / 2 ^ 57) (4803839602528529 / 2 ^ 59))).

Lemma short_exp X W z rest : 0 <= X <= 621 -> Rabs W <= 1.6923e-4 -> Rabs rest <= T * (X + 0.34) ->
  Rabs (z + rest - W) <= u * T * (X + 1.2) ->
  let a := first_part z rest in let b := second_part z rest in
  narrow 26 a /\ Rabs (a - 1) <= 0.001 /\ Rabs b <= 0.39 * T /\
    Rabs (a + b - exp W) <= u * T * (2 * X + 3.7).
Proof.
  intros HX HW Hr E. pose proof (rnd_error (z + rest) 1.6924e-4 ltac:(bounds)).
  set (w := rnd (z + rest)) in *.
  destruct (series w W (1 / 2 ^ 1) (6004799503160661 / 2 ^ 55) (6004799503160661 / 2 ^ 57)
              (4803839602528529 / 2 ^ 59)) as (Es & Bs); try bounds.
  set (s := rnd (rnd (w * w) * _)) in *. pose proof (exp_series W HW). set (poly := W * W * _) in *.
  pose proof (rnd_error (w + 134217729) 134217730 ltac:(bounds)). set (v := rnd (w + _)) in *.
  assert (M : multiple (-25) v).
  { apply (narrow_multiple 53 27); try easy. apply double_narrow, double_rnd.
    pose proof (abs_between v). simpl. bounds. }
  assert (Exact : forall y n, multiple (-25) y -> Rabs (y - IZR n) <= 2 ->
                  rnd (y - IZR n) = y - IZR n /\ multiple (-25) (y - IZR n)).
  { intros y n My B. pose proof (multiple_sub _ _ _ My (multiple_whole n (-25) ltac:(easy))) as S.
    split; auto. apply rnd_exact, (multiple_double _ _ S). easy. simpl. lra. }
  clearbody s poly v w. destruct (Exact v 134217728%Z M ltac:(bounds)) as (-> & Ma).
  destruct (Exact _ 1%Z Ma ltac:(bounds)) as (-> & _). clear Exact.
  pose proof (rnd_error (z - (v - 134217728 - 1)) (T * (X + 0.47)) ltac:(bounds)).
  pose proof (rnd_error (rnd (z - (v - 134217728 - 1)) + rest) (0.13 * T) ltac:(bounds)).
  pose proof (rnd_error (rnd (rnd (z - (v - 134217728 - 1)) + rest) + s) (0.385 * T) ltac:(bounds)).
  split; [apply (multiple_narrow 26 (-25)); [assumption | lia | simpl] |]; bounds.
Qed.

Lemma times_entry X E a b j n : (0 <= j < 2048)%Z -> (-895 <= n)%Z -> 0 <= X <= 621 ->
  narrow 26 a /\ Rabs (a - 1) <= 0.001 /\ Rabs b <= 0.39 * T /\
    Rabs (a + b - E) <= u * T * (2 * X + 3.7) ->
  let c := entry table2 j in let d := entry table3 j in let S := bpow radix2 n in
  let h := rnd (rnd (a * c) * S) in let l := rnd (rnd (rnd (a * d) + rnd (b * rnd (c + d))) * S) in
  let t := S * (exp (IZR j / 2048 * ln 2) * E) in
  0 < h + l /\ Rabs l <= T * (h + l) /\ Rabs (h + l - t) <= 0.9 * STEP * (1 + X) * (h + l).
Proof.
  intros J N HX (Na & Ha & Hb & Ea) c d S. destruct (exp_table j J) as (Mc & Hc & Hd & Ec).
  fold c d in Mc, Hc, Hd, Ec. set (C := exp _) in *.
  assert (PC : 1 <= C).
  { assert (0 <= IZR j) by (apply IZR_le; lia). pose proof ln_lt_2.
    pose proof (exp_ineq1_le (IZR j / 2048 * ln 2)) as I. fold C in I. clear - H H0 I. nra. }
  assert (PS : / 2 ^ 895 <= S) by (apply (bpow_le radix2) in N; simpl in N; unfold S; lra).
  assert (Nac : narrow (26 + 26) (a * c)).
  { apply narrow_mul; try easy. apply (multiple_narrow 26 (-25)); try easy. }
  assert (Ns : narrow (52 + 0) (a * c * S)) by now apply narrow_mul; try apply narrow_power.
  clearbody c d C S. pose proof (mul_le _ _ _ _ Ha Hc). pose proof (mul_le _ _ _ _ Ha Hd).
  assert (Lac : 0.99 <= a * c) by bounds.
  assert (0.99 * / 2 ^ 895 <= a * c * S) by (apply Rmult_le_compat; lra).
  rewrite (rnd_exact (a * c)) by (apply (narrow_double _ _ Nac); [easy | rewrite Rabs_pos_eq; lra]).
  rewrite (rnd_exact (a * c * S))
    by (apply (narrow_double _ _ Ns); [easy | rewrite Rabs_pos_eq; lra]).
  set (p := rnd (rnd (a * d) + _)).
  assert (P : Rabs p <= 0.53 * T * C /\ Rabs (a * c + p - C * E) <= u * T * (2 * X + 5.5) * C).
  { pose proof (rnd_error (c + d) (1.001 * C) ltac:(bounds)).
    assert (Ecd : Rabs (rnd (c + d) - C) <= 1.002 * u * C) by bounds.
    pose proof (mul_le _ _ _ _ Hb Ecd). pose proof (mul_le _ C _ C Hb ltac:(bounds)).
    pose proof (mul_le _ C _ C Ea ltac:(bounds)). pose proof (mul_le _ _ _ _ Ha Ec).
    pose proof (rnd_error (a * d) (0.13 * T) ltac:(bounds)).
    pose proof (rnd_error (b * rnd (c + d)) (0.391 * T * C) ltac:(bounds)).
    pose proof (rnd_error (rnd (a * d) + rnd (b * rnd (c + d))) (0.525 * T * C) ltac:(bounds)).
    unfold p. bounds. }
  clearbody p. destruct P as (Bp & Ep). assert (AS : Rabs S <= S) by bounds.
  assert (Low : 0.99 * C * S <= a * c * S) by (apply Rmult_le_compat_r; bounds).
  assert (1 * S <= C * S) by (apply Rmult_le_compat_r; lra).
  pose proof (mul_le _ _ _ _ Bp AS) as PS'. pose proof (mul_le _ _ _ _ Ep AS).
  pose proof (rnd_error _ _ PS').
  intros h l t. assert (V : 0.98 * (C * S) <= h + l) by (unfold h, l; bounds).
  pose proof (Rmult_le_compat_l X _ _ (proj1 HX) V).
  assert (0 <= X * (C * S)) by (apply Rmult_le_pos; lra).
  unfold h, l, t in *. bounds.
Qed.

Lemma exponential K x tx s : K <= 1.01 -> holds K x tx -> -620 <= near x -> near x <= 620 ->
  let v := rnd (rnd (near x * inverse) + shift) in let k := rnd (v - shift) in
  let z := rnd (hi x - rnd (k * unit_head)) in let rest := rnd (lo x - rnd (k * unit_tail)) in
  let a := first_part z rest in let b := second_part z rest in
  let c := entry table2 (Z.land (bits v) 2047) in let d := entry table3 (Z.land (bits v) 2047) in
  let S := of_bits (shift_left (Z.shiftr (bits v) 11) 52) in
  let h := rnd (rnd (a * c) * S) in let l := rnd (rnd (rnd (a * d) + rnd (b * rnd (c + d))) * S) in
  finite v -> in_range (rnd (h + l)) -> s = Rabs (near x) ->
  let r := Pair h l (rnd (h + l)) (rnd (gain x * rnd (1 + s))) (rnd (error x + STEP)) in
  holds (grown K) r (exp tx) /\ positive r.
Proof.
  intros HK Hx N1 N2 v k z rest a b c d S h l F R Es r. operand HK Hx.
  set (X := Rabs (value x)) in *.
  assert (N : Rabs (near x) <= 620) by bounds. assert (HX : 0 <= X <= 621) by lra.
  assert (C : 0 < h + l /\ Rabs l <= T * (h + l) /\
    Rabs (h + l - exp (value x)) <= 0.9 * STEP * (1 + X) * (h + l)).
  { pose proof (rnd_error (near x * inverse) 1831900 ltac:(bounds)).
    destruct (shifted (rnd (near x * inverse)) ltac:(bounds) F) as (n & Hn & Ek & Ej & ES & Bn).
    destruct (reduced K x tx n HK Hx N Hn) as (HW & Hr & E).
    pose proof (times_entry X _ _ _ (n mod 2048) (n / 2048)
      ltac:(whole) Bn HX (short_exp X _ _ _ HX HW Hr E)) as P.
    cbv zeta in P. replace (bpow _ _ * _) with (exp (value x)) in P.
    - rewrite <- Ek, <- Ej, <- ES in P. exact P.
    - rewrite bpow_exp, <- !exp_plus. f_equal. rewrite (Z.div_mod n 2048) at 3 by easy.
      rewrite plus_IZR, mult_IZR. simpl (IZR radix2). field. }
  assert (Dh : double h) by apply double_rnd. assert (Dl : double l) by apply double_rnd.
  clearbody h l. clear v k z rest a b c d S F. destruct C as (P & L & E). split; [| easy].
  pose proof (rnd_at_least_1 (1 + s) ltac:(lra)) as C1.
  pose proof (rnd_positive (1 + s) ltac:(lra)).
  apply (unary (rnd (1 + s)) K x tx); auto using amplify.
  { apply sum_shape; auto. now rewrite (Rabs_pos_eq (h + l)) by lra. }
  set (c := rnd (1 + s)) in *. fold X. intros a A Small B. rewrite (Rabs_pos_eq (h + l)) by lra.
  assert (C : 1 + X <= (1 + 5 * u) * c) by lra. set (V := h + l) in *. clearbody V c X.
  clear - A Small B C E P HX C1.
  pose proof (Rmult_le_compat_l a _ _ A C). assert (0 <= a * c) by (apply Rmult_le_pos; lra).
  pose proof (exp_small (tx - value x) ltac:(lra)) as D.
  assert (D' : Rabs (exp (tx - value x) - 1) <= (1 + / 2 ^ 45) * (a * c)) by lra. clear D B.
  assert (X * V <= 621 * V) by (apply Rmult_le_compat_r; lra).
  pose proof (mul_le _ (exp (value x)) _ ((1 + / 2 ^ 60) * V) D' ltac:(bounds)).
  replace (exp tx) with (exp (tx - value x) * exp (value x))
    by (rewrite <- exp_plus; f_equal; ring).
  pose proof (Rmult_le_compat_r V _ _ ltac:(lra) C).
  assert (0 <= a * c * V) by (apply Rmult_le_pos; lra).
  assert (0 <= c * V) by (apply Rmult_le_pos; lra). bounds.
Qed.
