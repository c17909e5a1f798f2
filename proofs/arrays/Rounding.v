(** The final test: an element that passes it is correctly rounded. *)

From Exact Require Import Doubles Invariant.

Notation reach s x :=
  (rnd (s * rnd (gain x * rnd (rnd (2296835809958953 / 2 ^ 51 * error x) + STEP)))).

(** A small reach shows that error*gain is small, and so that the bound on the error applies. *)
Lemma reach_covers K x t s : K <= 1.01 -> holds K x t -> s = Rabs (hi x) ->
  0 <= reach s x /\
  (reach s x <= 4 * u * Rabs (value x) ->
    Rabs (t - value x) <= 0.999 * reach s x - STEP / 2 * Rabs (value x)).
Proof.
  intros HK Hx S. operand HK Hx. destruct Hx as (K1 & _ & _ & _ & B).
  set (V := Rabs (value x)) in *.
  assert (C : Rabs (hi x - value x) <= T * V) by bounds. apply abs_close in C. fold V in C.
  destruct (rnd_lower (2296835809958953 / 2 ^ 51 * error x)) as (E0 & E1). lra.
  pose proof (add_step _ STEP E0 (Rle_refl _)). set (e := rnd (_ + STEP)) in *.
  set (b := error x * gain x). assert (0 <= b) by (apply Rmult_le_pos; lra).
  assert (G : gain x * (1.019 * error x + 0.99 * STEP) <= gain x * e)
    by (apply Rmult_le_compat_l; lra).
  assert (G' : 1.019 * b + 0.99 * STEP <= gain x * e) by (unfold b; lra).
  pose proof (rnd_positive (gain x * e) ltac:(lra)). set (g := rnd (gain x * e)) in *.
  assert (P : 0.999 * V * (1.018 * b + 0.98 * STEP) <= s * g) by (apply Rmult_le_compat; lra).
  assert (0 <= b * V) by (apply Rmult_le_pos; lra).
  destruct (rnd_lower (s * g)). lra. split. easy. intros Small.
  assert (b <= 4 * u) by (apply (Rmult_le_reg_r V); lra).
  assert (Kb : K * error x * gain x <= 1.01 * b)
    by (rewrite Rmult_assoc; now apply Rmult_le_compat_r).
  specialize (B ltac:(lra)). apply (Rmult_le_compat_r V) in Kb; lra.
Qed.

Lemma hi_positive K x t : K <= 1.01 -> holds K x t -> positive x -> hi x = Rabs (hi x).
Proof. intros HK H P. operand HK H. red in P. split_Rabs; lra. Qed.

Lemma nearest K x t s : K <= 1.01 -> holds K x t -> s = Rabs (hi x) ->
  let below := rnd (hi x + rnd (lo x - reach s x)) in
  rnd (rnd (hi x + rnd (lo x + reach s x)) - below) <= 0 ->
    below = round radix2 binary64 ZnearestE t.
Proof.
  intros HK Hx S. destruct (reach_covers K x t s HK Hx S) as (P & C). operand HK Hx.
  set (r := reach s x) in *. clearbody r. set (V := Rabs (value x)) in *. intros below G.
  pose proof (rnd_error (lo x - r) (T * V + r) ltac:(bounds)).
  pose proof (rnd_error (lo x + r) (T * V + r) ltac:(bounds)).
  set (a := hi x + rnd (lo x + r)) in *. set (b := hi x + rnd (lo x - r)) in *.
  assert (O : rnd a <= below).
  { apply Rnot_lt_le. intros ?. unfold Rminus in G.
    pose proof (sum_error (rnd a) (- below) (rnd a - below) (double_rnd _)
                  (double_opp _ (double_rnd _)) ltac:(bounds)). bounds. }
  pose proof (rnd_error a (1.1 * (V + r)) ltac:(unfold a; bounds)).
  pose proof (rnd_error b (1.1 * (V + r)) ltac:(unfold b; bounds)).
  specialize (C ltac:(unfold below, a, b in *; bounds)).
  pose proof (rnd_le b t ltac:(unfold b; bounds)). pose proof (rnd_le t a ltac:(unfold a; bounds)).
  change (rnd b = rnd t). unfold below in O. lra.
Qed.

Notation next := (succ radix2 binary64).

Lemma gap n : double n -> / 2 ^ 960 <= Rabs n -> 0.99 * u * Rabs n <= next n - n <= 2 * u * Rabs n.
Proof.
  intros D N. assert (Up : next n - n <= 2 * u * Rabs n).
  { pose proof (succ_le_plus_ulp radix2 binary64 n).
    pose proof (ulp_FLT_le radix2 (-1074) 53 n) as U.
    simpl bpow in U. lra. }
  split; auto. destruct (Rle_dec 0 n).
  - rewrite succ_eq_pos by easy. pose proof (ulp_FLT_gt radix2 (-1074) 53 n) as U. simpl bpow in U.
    lra.
  - pose proof (pred_plus_ulp radix2 binary64 (- n) ltac:(lra) (double_opp _ D)) as E.
    rewrite pred_opp in E. pose proof (ulp_FLT_gt radix2 (-1074) 53 (- next n)) as U.
    simpl bpow in U.
    pose proof (abs_between (- next n)). rewrite (Rabs_left n) in * by lra. lra.
Qed.

Lemma step_up n : double n -> / 2 ^ 910 <= Rabs n -> rnd (n + rnd (Rabs n * (5 / 2 ^ 55))) = next n.
Proof.
  intros D N. pose proof (gap n D ltac:(lra)) as G.
  assert (Dn : double (next n)) by (apply generic_format_succ; auto; typeclasses eauto).
  assert (C : Rabs (next n - n) <= 2 * u * Rabs n) by bounds. apply abs_close in C.
  pose proof (gap _ Dn ltac:(lra)) as G'.
  pose proof (rnd_error (Rabs n * (5 / 2 ^ 55)) (1.25 * u * Rabs n) ltac:(bounds)) as S.
  apply Rabs_le_inv in S. set (z := n + rnd _). pose proof (rnd_nearest z _ Dn) as Near.
  assert (Rabs (next n - z) = next n - z \/ Rabs (next n - z) = z - next n)
    by (unfold Rabs; case Rcase_abs; lra).
  apply Rabs_le_inv in Near.
  assert (A : next n <= rnd z).
  { apply succ_le_lt; try typeclasses eauto; auto. apply double_rnd. unfold z in *. lra. }
  destruct A as [A |]; [| easy].
  apply (succ_le_lt radix2 binary64) in A; auto; [| apply double_rnd].
  unfold z in *. lra.
Qed.

(** The true value is on the same side of [rnd v] as [v] is. *)
Lemma upward v t : / 2 ^ 905 <= Rabs v -> let n := rnd v in Rabs (t - v) < Rabs (v - n) ->
  rnd (n + if Rlt_bool (- (v - n)) 0 then rnd (Rabs n * (5 / 2 ^ 55)) else 0) =
    round radix2 binary64 Zceil t.
Proof.
  intros V n H. pose proof (abs_close _ _ _ (rnd_error v _ (Rle_refl _))) as N. fold n in N.
  assert (D : double n) by apply double_rnd. symmetry. case Rlt_bool_spec; intros S.
  - rewrite step_up by (auto; lra). pose proof (gap n D ltac:(lra)) as G.
    assert (Dn : double (next n)) by (apply generic_format_succ; auto; typeclasses eauto).
    apply round_UP_eq; try typeclasses eauto; auto. rewrite pred_succ by (auto; typeclasses eauto).
    assert (L : n < next n) by lra. pose proof (rnd_nearest v _ Dn) as Near. fold n in Near.
    clear - H S L Near. split_Rabs; lra.
  - rewrite Rplus_0_r, rnd_exact by easy. apply round_UP_eq; try typeclasses eauto; auto.
    assert (Dp : double (pred radix2 binary64 n))
      by (apply generic_format_pred; auto; typeclasses eauto).
    assert (L : pred radix2 binary64 n < n)
      by (apply pred_lt_id; intros Z; rewrite Z, Rabs_R0 in N; lra).
    pose proof (rnd_nearest v _ Dp) as Near. fold n in Near. clear - H S L Near. split_Rabs; lra.
Qed.

Section Directed.
Variables (K : R) (x : pair) (t s : R).
Let n := rnd (value x).
Let rest := fast_lost (hi x) (lo x).
Let step := rnd (Rabs n * (5 / 2 ^ 55)).
Hypotheses (HK : K <= 1.01) (Hx : holds K x t).
Hypothesis Guard : rnd (reach s x - Rabs rest) <= -1 / 2 ^ 1074.
Hypotheses (Hs : s = Rabs (hi x)) (Finite : finite step).

Lemma same_side : rest = value x - n /\ Rabs (t - value x) < Rabs (value x - n) /\
  / 2 ^ 905 <= Rabs (value x).
Proof.
  destruct (reach_covers K x t s HK Hx Hs) as (P & C). operand HK Hx.
  assert (E : rest = value x - n).
  { apply fast_two_sum; auto. assert (A : Rabs (hi x - value x) <= T * Rabs (value x)) by bounds.
    apply abs_close in A. lra. }
  assert (reach s x < Rabs rest).
  { apply Rnot_le_lt. intros ?. destruct (rnd_lower (reach s x - Rabs rest)); lra. }
  pose proof (sum_error (hi x) (lo x) _ ltac:(easy) ltac:(easy) (Rle_refl _)) as B.
  rewrite Rabs_minus_sym in B. fold n in B. rewrite E in *. specialize (C ltac:(lra)). lra.
Qed.

Lemma masked d : double d -> finite d ->
  of_bits (Z.land (bits step) (Z.shiftr (bits d) 63)) = if Rlt_bool d 0 then step else 0.
Proof.
  intros. rewrite sign_mask by easy. case Rlt_bool.
  - rewrite Z.land_m1_r. apply of_bits_bits; auto. apply double_rnd.
  - rewrite Z.land_0_r. apply of_bits_0.
Qed.

Lemma up : finite (- rest) ->
  rnd (n + of_bits (Z.land (bits step) (Z.shiftr (bits (- rest)) 63))) =
    round radix2 binary64 Zceil t.
Proof.
  intros F. rewrite masked by (auto; apply double_opp, double_rnd).
  destruct same_side as (-> & ? & ?). now apply upward.
Qed.

Lemma down : finite rest ->
  rnd (n - of_bits (Z.land (bits step) (Z.shiftr (bits rest) 63))) = round radix2 binary64 Zfloor t.
Proof.
  intros F. rewrite masked by (auto; apply double_rnd). destruct same_side as (-> & A & B).
  pose proof (upward (- value x) (- t)) as U. cbv zeta in U. rewrite rnd_opp in U. fold n in U.
  replace (- value x - - n) with (- (value x - n)) in U by ring.
  replace (- t - - value x) with (- (t - value x)) in U by ring.
  rewrite !Rabs_Ropp, Ropp_involutive, round_UP_opp in U. fold step in U.
  apply (Rmult_eq_reg_l (-1)); [| lra]. specialize (U B A).
  replace (- n + _) with (- (n - if Rlt_bool (value x - n) 0 then step else 0)) in U by ring.
  rewrite rnd_opp in U. lra.
Qed.

End Directed.

Lemma exactly K x t f {V : Valid_rnd f} : holds K x t -> exact x ->
  hi x = round radix2 binary64 f t.
Proof. intros H E. rewrite (exact_value K x t H E). symmetry. apply round_generic; auto. apply H.
  Qed.

(** The bound that the inverses add up. *)
Lemma doubt K x t s : K <= 1.009 -> holds K x t -> s = Rabs (near x) ->
  rnd (gain x * error x) <= 1 / 2 ^ 50 ->
  Rabs (t - value x) + 0.999 * STEP * Rabs (value x) <=
  rnd (s * rnd (rnd (gain x * rnd (4548635623644201 / 2 ^ 52 * error x)) + STEP)).
Proof.
  intros HK' Hx S Guard. assert (HK : K <= 1.01) by lra. operand HK Hx.
  destruct Hx as (K1 & _ & _ & E & B). set (V := Rabs (value x)) in *.
  set (b := error x * gain x). assert (0 <= b) by (apply Rmult_le_pos; lra).
  assert (b <= 1.001 / 2 ^ 50) by (destruct (rnd_lower (gain x * error x)); unfold b in *; lra).
  assert (Kb : K * error x * gain x <= 1.009 * b)
    by (rewrite Rmult_assoc; now apply Rmult_le_compat_r).
  specialize (B ltac:(lra)). apply (Rmult_le_compat_r V) in Kb; [| lra].
  destruct (rnd_lower (4548635623644201 / 2 ^ 52 * error x)) as (_ & E1). lra.
  destruct (rnd_lower (4548635623644201 / 2 ^ 52 * error x)) as (E0 & _). lra.
  set (e := rnd (_ * error x)) in E0, E1 |- *.
  assert (G : gain x * (1.0099 * error x) <= gain x * e) by (apply Rmult_le_compat_l; lra).
  destruct (rnd_lower (gain x * e)) as (G0 & G1). unfold b in *; lra.
  pose proof (add_step _ STEP G0 (Rle_refl _)). set (g := rnd (_ + STEP)) in *.
  assert (P : 0.9999 * V * (1.0098 * b + 0.9999 * STEP) <= s * g)
    by (apply Rmult_le_compat; unfold b in *; lra).
  assert (0 <= b * V) by (apply Rmult_le_pos; lra). destruct (rnd_lower (s * g)); lra.
Qed.
