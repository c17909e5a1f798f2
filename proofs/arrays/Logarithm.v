(** The logarithm, with its table. *)

From Exact Require Import Doubles Invariant Tables Series.
From Interval Require Import Tactic.

Notation ln2_head := (381061692393 / 2 ^ 39).
Notation ln2_tail := (-1707311890663821 / 2 ^ 93).

Lemma ln2_parts : Rabs (ln2_head + ln2_tail - ln 2) <= / 2 ^ 94.
Proof. interval with (i_prec 120). Qed.

(** The two parts of entry [j] of a table to which [offset] has been added. *)
Definition tabulated (h t : R) (j : Z) (offset : R) :=
  multiple (-41) h /\ Rabs t <= / 2 ^ 29 /\ Rabs offset <= 630 /\
  Rabs (h + t - (1023 * ln 2 - ln (1 + IZR j / 2048) + offset)) <= / 2 ^ 80.

Lemma log_table j : (0 <= j < 2048)%Z ->
  multiple (-41) (entry table0 j) /\ Rabs (entry table1 j) <= / 2 ^ 30 /\
  Rabs (entry table0 j + entry table1 j - (1023 * ln 2 - ln (1 + IZR j / 2048))) <= / 2 ^ 82.
Proof.
  intros J. split. now apply entry_multiple.
  pose (excess j := Minus (Plus (at_place table0 j) (at_place table1 j))
    (Minus (Times (Scaled 1023 0)
      (Plus (Scaled 381061692393 (-39)) (Scaled (-1707311890663821) (-93))))
           (Ln (Scaled (2048 + j) (-11))))).
  apply (everywhere_correct
    (fun j => within (-30) (at_place table1 j) && within (-83) (excess j))%bool) in J;
    [| vm_cast_no_check (eq_refl true)].
  apply andb_prop in J as (A & B). apply within_correct in A, B. unfold excess in B.
  cbn [meaning] in B. rewrite !at_place_correct in *.
  replace (IZR (2048 + j) * _) with (1 + IZR j / 2048) in B by (rewrite plus_IZR; simpl; lra).
  simpl bpow in *. pose proof ln2_parts. bounds.
Qed.

Lemma plain_table j : (0 <= j < 2048)%Z -> tabulated (entry table0 j) (entry table1 j) j 0.
Proof. intros J. destruct (log_table j J) as (M & ? & ?). split; auto. bounds. Qed.

Lemma table_size j : (0 <= j < 2048)%Z -> 708 <= 1023 * ln 2 - ln (1 + IZR j / 2048) <= 710.
Proof.
  intros J. assert (0 <= IZR j <= 2048) by (split; apply IZR_le; lia).
  set (x := IZR j) in *. split; interval.
Qed.

Lemma moved_table j p q : (0 <= j < 2048)%Z -> double p -> double q -> Rabs (p + q) <= 630 ->
  let move := rnd (IZR (ZnearestE (rnd (rnd (p + q) * 2199023255552))) / 2199023255552) in
  tabulated (rnd (entry table0 j + move))
            (rnd (entry table1 j + rnd (rnd (rnd (p + q) - move) + lost p q))) j (p + q).
Proof.
  intros J Dp Dq B. destruct (log_table j J) as (M & Ht & E). pose proof (table_size j J).
  rewrite two_sum by easy. pose proof (rnd_error _ _ B). set (s := rnd (p + q)) in *.
  pose proof (rnd_error (s * 2199023255552) (631 * 2199023255552) ltac:(bounds)).
  pose proof (Znearest_half (fun n => negb (Z.even n)) (rnd (s * 2199023255552))).
  set (n := ZnearestE _) in *.
  assert (Mn : multiple (-41) (IZR n / 2199023255552)) by (exists n; simpl; lra).
  rewrite (rnd_exact (IZR n / _))
    by (apply (multiple_double _ _ Mn); [easy | simpl; apply Rabs_lt; bounds]).
  intros move. pose proof (multiple_add _ _ _ M Mn) as Ms. fold move in Ms.
  rewrite (rnd_exact (_ + move))
    by (apply (multiple_double _ _ Ms); [easy | simpl; apply Rabs_lt; unfold move; bounds]).
  pose proof (rnd_error (s - move) (/ 2 ^ 41) ltac:(unfold move; bounds)).
  assert (Rabs (s - move) <= / 2 ^ 41) by (unfold move; bounds).
  pose proof (rnd_error (rnd (s - move) + (p + q - s)) (/ 2 ^ 40) ltac:(bounds)).
  pose proof (rnd_error (entry table1 j + rnd (rnd (s - move) + (p + q - s))) (1.01 / 2 ^ 30)
    ltac:(bounds)).
  split; auto. bounds.
Qed.

(** The first 12 bits of [y], with the table's index and the exponent that they spell. *)
Lemma twelve_bits y : double y -> finite y -> / 2 ^ 1000 <= y ->
  let n := Z.land (bits y) (-2199023255552) in let j := Z.land (Z.shiftr n 41) 2047 in
  (0 <= j < 2048)%Z /\ narrow 12 (of_bits n) /\ (1 - / 2 ^ 11) * y <= of_bits n <= y /\
  exists e, (0 <= e <= 2047)%Z /\ of_bits n = (1 + IZR j / 2048) * bpow radix2 (e - 1023) /\
            of_bits (Z.lor (Z.shiftr n 52) 4841369599423283200) = 4503599627370496 + IZR e.
Proof.
  intros D F P. destruct (decompose y D F) as (m & e & S & E & ->).
  rewrite Rabs_pos_eq in E by lra. rewrite Rlt_bool_false by lra.
  assert (N : (2 ^ 52 <= m)%Z) by (apply (normal_mantissa m e); auto; lra).
  rewrite (mask _ 41) by easy. set (k := (m / 2 ^ 41)%Z).
  assert (K : (2048 <= k < 4096 /\ k * 2 ^ 41 <= m <= k * 2 ^ 41 + 2 ^ 41)%Z) by (unfold k; whole).
  replace (_ / _ * _)%Z with (encode false (k * 2 ^ 41) e) by (unfold k; whole). clearbody k.
  cbv zeta.
  rewrite (Z.land_ones _ 11), !Z.shiftr_div_pow2, of_bits_encode by whole.
  replace (_ mod _)%Z with (k - 2048)%Z by whole. replace (_ / 2 ^ 52)%Z with (e + 1075)%Z by whole.
  unfold decode. rewrite Rmult_1_l. split; [lia | split; [| split]].
  - exists k, (41 + e)%Z. split; [| lia]. rewrite bpow_plus, mult_IZR. simpl. lra.
  - assert (IZR (k * 2 ^ 41) <= IZR m <= IZR (k * 2 ^ 41) + 2199023255552 /\
      4503599627370496 <= IZR m).
    { rewrite <- plus_IZR. repeat split; apply IZR_le; lia. }
    rewrite E. pose proof (bpow_gt_0 radix2 e). clear - H H0. nra.
  - exists (e + 1075)%Z. split; [whole | split].
    + replace (e + 1075 - 1023)%Z with (52 + e)%Z by ring. rewrite bpow_plus, mult_IZR, minus_IZR.
      simpl. lra.
    + assert (Z : Z.land (e + 1075) 4841369599423283200 = 0%Z).
      { replace (e + 1075)%Z with (Z.land (e + 1075) (Z.ones 52)) by (rewrite Z.land_ones; whole).
        rewrite <- Z.land_assoc. apply Z.land_0_r. }
      rewrite <- Z.lxor_lor, <- Z.add_nocarry_lxor by easy.
      replace (_ + 4841369599423283200)%Z with (encode false (4503599627370496 + (e + 1075)) 0)
        by whole.
      rewrite of_bits_encode by whole. unfold decode. rewrite (plus_IZR 4503599627370496). simpl.
      lra.
Qed.

Lemma log_series W : Rabs W <= 1.001 / 2 ^ 12 -> Rabs (ln (1 + W) - W - W * W *
  (((3602879701896397 / 2 ^ 54 * W + -1 / 2 ^ 2) * W + 6004799503160661 / 2 ^ 54) * W + -1 / 2 ^ 1))
  <= 10.9 / 2 ^ 78.
Proof. intros H. apply Rabs_le_inv in H. interval with (i_taylor W, i_degree 8, i_prec 110). Qed.

(** Two doubles whose sum is within [bound] of [w]. *)
Definition approximates (bound h l w : R) :=
  double h /\ double l /\ Rabs l <= 0.62 * T /\ Rabs (h + l - w) <= bound.

Lemma parts K x tx a b top bottom offset : K <= 1.01 -> holds K x tx ->
  let y := rnd (4097 / 2 ^ 12 / a) in let n := Z.land (bits y) (-2199023255552) in
  let j := Z.land (Z.shiftr n 41) 2047 in
  let e := rnd (of_bits (Z.lor (Z.shiftr n 52) 4841369599423283200) - 4503599627370496) in
  let z := rnd (rnd (of_bits n * a) - 1) in let rest := rnd (of_bits n * b) in
  let w := rnd (z + rest) in
  positive x -> halves x a b -> finite y -> ((0 <= j < 2048)%Z -> tabulated top bottom j offset) ->
  approximates (24 / 2 ^ 78) (rnd (rnd (top - rnd (e * ln2_head)) + z))
    (rnd (rnd (rnd (bottom - rnd (e * ln2_tail)) + rest) +
          horner w (-1 / 2 ^ 1) (6004799503160661 / 2 ^ 54) (-1 / 2 ^ 2)
            (3602879701896397 / 2 ^ 54)))
    (ln (value x) + offset).
Proof.
  intros HK (_ & (_ & _ & _ & _ & _ & Range) & _) y n j e z rest w P (Na & _ & Hb & Hab) F Tab.
  red in P. rewrite (Rabs_pos_eq (value x)) in * by lra. set (V := value x) in *. clearbody V.
  assert (Pa : 0.999 * V <= a <= 1.001 * V) by bounds. set (i := 4097 / 2 ^ 12 / a) in *.
  assert (I : i * a = 4097 / 2 ^ 12) by (unfold i; field; lra).
  assert (Li : / 2 ^ 910 <= i) by (apply (Rmult_le_reg_r a); lra).
  pose proof (rnd_positive i ltac:(lra)) as Y. fold y in Y.
  destruct (twelve_bits y (double_rnd _) F ltac:(lra)) as (J & Nr & Br & E & HE & Er & Ee).
  fold n in J, Nr, Br, Er, Ee. fold j in J, Er. destruct (Tab J) as (Mt & Hbot & Hoff & Etab).
  pose proof (table_size j J). set (r := of_bits n) in *. clear Tab F.
  assert (Ee' : e = IZR E).
  { unfold e. rewrite Ee. replace (_ - _) with (IZR E) by ring. apply rnd_exact, double_whole.
    lia. }
  clear Ee. clearbody e. subst e.
  assert (BE : Rabs (IZR E) <= 2047) by (rewrite <- abs_IZR; apply IZR_le; lia).
  assert (RA : 1 - 1.0005 / 2 ^ 12 <= r * a <= 1 + 1.0001 / 2 ^ 12).
  { assert ((1 - / 2 ^ 11) * (1 - 2 * u) * i * a <= r * a <= (1 + 2 * u) * i * a); [| lra].
    split; apply Rmult_le_compat_r; lra. }
  assert (Pr : Rabs r <= r) by bounds.
  pose proof (mul_le _ _ _ _ Pr Hb) as RB. pose proof (mul_le _ _ _ _ Pr Hab) as RE.
  set (W := r * V - 1). assert (HW : Rabs W <= 1.001 / 2 ^ 12) by (unfold W; bounds).
  assert (Mz : multiple (-41) (r * a)).
  { apply (multiple_finer (-1 + 1 - (12 + 26))); [| lia].
    apply narrow_multiple; [apply narrow_mul; assumption || lia | lia |].
    pose proof (abs_between (r * a)). simpl. lra. }
  assert (Exact : forall v, multiple (-41) v -> Rabs v <= 4000 -> rnd v = v).
  { intros v M B. apply rnd_exact, (multiple_double _ _ M). lia. simpl. lra. }
  pose proof (multiple_sub _ _ _ Mz (multiple_whole 1 (-41) ltac:(lia))) as Mz1.
  assert (Ez : z = r * a - 1) by (unfold z; rewrite (Exact (r * a)), Exact; auto; bounds).
  assert (Me : multiple (-41) (IZR E * ln2_head)).
  { apply multiple_times. exists 1524246769572%Z. simpl. lra. }
  rewrite (Exact (IZR E * ln2_head)), (Exact (top - _)) by (auto using multiple_sub; bounds).
  assert (Erest : Rabs (z + rest - W) <= 2.7 / 2 ^ 78 /\ Rabs rest <= 0.334 * T).
  { pose proof (rnd_error _ _ RB). unfold rest, W in *. bounds. }
  clearbody z rest. destruct Erest as (Erest & Brest).
  assert (Ew : Rabs (w - W) <= 1.05 / 2 ^ 65).
  { pose proof (rnd_error (z + rest) (1.002 / 2 ^ 12) ltac:(bounds)). unfold w. bounds. }
  destruct (series w W (-1 / 2 ^ 1) (6004799503160661 / 2 ^ 54) (-1 / 2 ^ 2)
    (3602879701896397 / 2 ^ 54) HW Ew)
    as (Es & Bs); try (apply Rabs_le; lra).
  set (s := rnd (rnd (w * w) * _)) in *. pose proof (log_series W HW) as Cut.
  set (poly := W * W * _) in *. clearbody s poly.
  assert (Ln : ln V = ln (1 + W) - ln (1 + IZR j / 2048) - (IZR E - 1023) * ln 2).
  { replace (1 + W) with (r * V) by (unfold W; ring). assert (0 <= IZR j) by (apply IZR_le; lia).
    rewrite ln_mult, Er, ln_mult, bpow_exp, ln_exp, minus_IZR by (apply bpow_gt_0 || lra). simpl.
    ring. }
  pose proof (mul_le _ _ _ _ BE ln2_parts) as E2.
  rewrite (Exact (_ + z)) by (try bounds; rewrite Ez; auto using multiple_add, multiple_sub).
  assert (Dh : double (top - IZR E * ln2_head + z)).
  { rewrite <- (Exact (_ + z)) by (try bounds; rewrite Ez; auto using multiple_add, multiple_sub).
    auto. }
  clearbody W. clear - Dh E2 Ln Cut Es Bs Erest Brest Etab Hbot BE.
  pose proof (rnd_error (IZR E * ln2_tail) (/ 2 ^ 31) ltac:(bounds)).
  pose proof (rnd_error (bottom - rnd (IZR E * ln2_tail)) (1.3 / 2 ^ 29) ltac:(bounds)).
  pose proof (rnd_error (rnd (bottom - rnd (IZR E * ln2_tail)) + rest) (0.36 * T) ltac:(bounds)).
  pose proof (rnd_error (rnd (rnd (bottom - rnd (IZR E * ln2_tail)) + rest) + s) (0.615 * T)
    ltac:(bounds)).
  split; [assumption | split; [apply double_rnd | bounds]].
Qed.

(** The parts of a result, whose absolute error [step] is a relative one of at most [step*c]. *)
Definition conditioned (step c h l w : R) :=
  1 <= c /\ (forall g e, shaped 3 (Pair h l (rnd (h + l)) g e)) /\
  Rabs (h + l - w) <= step /\ 1 <= (1 + / 2 ^ 48) * (c * Rabs (h + l)).

Lemma renormalised step p q w : approximates (step - 8 / 2 ^ 78) p q w ->
  let h := rnd (p + q) in let l := fast_lost p q in in_range (rnd (h + l)) ->
  conditioned step (rnd (1 + rnd (1 / Rabs (rnd (h + l))))) h l w.
Proof.
  intros (Dp & Dq & Bq & E) h l R. destruct (any_two_sum p q Dp Dq) as (A & B). fold l in A, B.
  fold h in A.
  pose proof (sum_error p q _ Dp Dq (Rle_refl _)) as Eh. fold h in Eh.
  pose proof (Rabs_pos (p + q)).
  assert (C : Rabs (h + l - (p + q)) <= 5 * u * Rabs (p + q)) by bounds. apply abs_close in C.
  pose proof (abs_close _ _ _ (sum_error h l _ (double_rnd _) (double_rnd _) (Rle_refl _))) as N.
  pose proof R as (R1 & R2). set (n := Rabs (rnd (h + l))) in *. set (i := 1 / n).
  assert (I : i * n = 1) by (unfold i; field; lra).
  assert (Li : / 2 ^ 902 <= i) by (apply (Rmult_le_reg_r n); lra).
  pose proof (rnd_positive i ltac:(lra)). pose proof (rnd_positive (1 + rnd i) ltac:(lra)).
  split; [apply rnd_at_least_1; lra | split; [| split]].
  - intros. apply sum_shape; auto; try apply double_rnd. lra.
  - bounds.
  - assert ((1 - 3 * u) * i * ((1 - 2 * u) * n) <= rnd (1 + rnd i) * Rabs (h + l)); [| lra].
    apply Rmult_le_compat; lra.
Qed.

Lemma large step h l v : approximates (step - 8 / 2 ^ 78) h l (ln v) -> step <= 2 * STEP ->
  1.89 <= v ->
  in_range (rnd (h + l)) -> conditioned step 2 h l (ln v) /\ 0 < h + l.
Proof.
  intros (Dh & Dl & Bl & E) S V R. assert (0.63 <= ln v) by (clear - V; interval).
  pose proof (abs_between (h + l)). split; [| bounds]. split; [lra | split; [| bounds]].
  intros. apply sum_shape; auto. bounds.
Qed.

Lemma conditioned_error step c h l w t d : conditioned step c h l w -> 0 <= d -> 0 <= step ->
  Rabs (t - w) <= (1 + / 2 ^ 46) * d ->
    Rabs (t - (h + l)) <= (1 + / 2 ^ 42) * ((d + step) * c) * Rabs (h + l).
Proof.
  intros (_ & _ & E & C) D S B. apply (Rmult_le_compat_l (d + step)) in C; [bounds | lra].
Qed.

Lemma not_above a c : 0 <= a -> 1 <= c -> a <= a * c.
Proof. nra. Qed.

Lemma plain K x tx c h l : K <= 1.01 -> holds K x tx -> positive x ->
  conditioned STEP c h l (ln (value x)) ->
  holds (grown K) (Pair h l (rnd (h + l)) (rnd (gain x * c)) (rnd (error x + STEP))) (ln tx).
Proof.
  intros HK Hx P C. apply (unary c K x tx); auto; try apply C. apply amplify; apply Hx || apply C.
  intros a A Small B. pose proof (not_above (a + STEP) c ltac:(lra) (proj1 C)).
  apply (conditioned_error _ _ _ _ _ _ _ C); try lra. apply ln_small; auto. lra.
Qed.

Lemma of_multiple K y z ty tz m c h l : K <= 1.01 -> holds K y ty -> holds K z tz ->
  positive y -> positive z -> gain y <= m /\ gain z = 1 ->
  conditioned (2 * STEP) c h l (ln (value y * value z)) ->
  let e := rnd (rnd (rnd (error y + error z) + STEP) + STEP) in
  holds (grown K) (Pair h l (rnd (h + l)) (rnd (m * c)) e) (ln (ty * tz)).
Proof.
  intros HK Hy Hz Py Pz G C e. operand HK Hy. operand HK Hz.
  apply (propagate (2 * STEP) c m K y z ty tz); auto; fields; try lra; try apply C.
  - apply amplify. lra. apply C.
  - destruct (rnd_lower (error y + error z)). lra.
    pose proof (add_step (rnd (error y + error z)) STEP).
    pose proof (add_step (rnd (rnd (error y + error z) + STEP)) STEP). unfold e. lra.
  - intros a b A B Small By Bz. pose proof (not_above (a + b + 2 * STEP) c ltac:(lra) (proj1 C)).
    apply (conditioned_error _ _ _ _ _ _ _ C); try lra.
    apply ln_small in By as (? & ?), Bz as (? & ?); auto; try lra. rewrite !ln_mult by easy. bounds.
Qed.

Lemma plain_parts h l w : approximates (24 / 2 ^ 78) h l (w + 0) ->
  approximates (STEP - 8 / 2 ^ 78) h l w.
Proof. intros (? & ? & ? & ?). repeat split; auto. bounds. Qed.

(** [p + q] is the computed logarithm of [z]. *)
Lemma moved_parts K y z tz p q h l : holds K z tz -> positive y -> positive z ->
  approximates (24 / 2 ^ 78) p q (ln (value z) + 0) ->
  (double p -> double q -> Rabs (p + q) <= 630 ->
    approximates (24 / 2 ^ 78) h l (ln (value y) + (p + q))) ->
  approximates (2 * STEP - 8 / 2 ^ 78) h l (ln (value y * value z)).
Proof.
  intros (_ & (_ & _ & _ & _ & _ & Range) & _) Py Pz (Dp & Dq & _ & E) H.
  rewrite Rabs_pos_eq in Range by now left. rewrite ln_mult by easy. set (v := value z) in *.
  assert (Rabs (ln v) <= 626) by (clear - Range; interval).
  destruct H as (? & ? & ? & ?); auto. bounds. repeat split; auto. bounds.
Qed.
