// Written by derive.py; do not edit. Polynomials start with their lowest power.

#define TABLE static constant __attribute__((unused))

#define PI_float 0x1.921fb6p+1f
#define INVERSE_PI_float 0x1.45f306p-2f
#define LN_2_float 0x1.62e43p-1f
#define LOG2_E_float 0x1.715476p+0f
#define LOG2_10_float 0x1.a934fp+1f
#define LOG10_E_float 0x1.bcb7b2p-2f
#define SQRT_HALF_float 0x1.6a09e6p-1f
#define SQRT_TWO_PI_float 0x1.40d932p+1f
#define LOG_SQRT_TWO_PI_float 0x1.d67f1cp-1f
// The first part is short, so that its product with any exponent is exact.
TABLE float LN_2_PARTS_float[] = {
    0x1.62e4p-1f, 0x1.7f7d1cp-20f,
};
TABLE float LOG10_2_PARTS_float[] = {
    0x1.344p-2f, 0x1.3509f8p-18f,
};
// Every part is positive, so that taking off zero times each keeps the sign of a zero.
TABLE float PI_PARTS_float[] = {
    0x1.921fb4p+1f, 0x1.4442dp-23f, 0x1.84698ap-47f,
};

// exp(r) = 1 + r P(r)
// For [-0.3469, 0.3469]; the error is 2^-23.9.
TABLE float EXP_float[] = {
    0x1.ffffeep-1f, 0x1.fffdbap-2f, 0x1.555d4p-3f, 0x1.573e02p-5f, 0x1.0ebe86p-7f,
};

// exp2(r) = 1 + r P(r)
// For [-0.5005, 0.5005]; the error is 2^-23.9.
TABLE float EXP2_float[] = {
    0x1.62e424p-1f, 0x1.ebf9b2p-3f, 0x1.c6bab8p-5f, 0x1.3ced96p-7f, 0x1.5aaebp-10f,
};

// exp10(r) = 1 + r P(r)
// For [-0.1507, 0.1507]; the error is 2^-28.0.
TABLE float EXP10_float[] = {
    0x1.26bb1cp+1f, 0x1.535248p+1f, 0x1.046f98p+1f, 0x1.2bdc8p+0f, 0x1.156dcep-1f, 0x1.a429dap-3f,
};

// expm1(r) = r + r^2 P(r)
// For [-0.3469, 0.3469]; the error is 2^-26.1.
TABLE float EXPM1_float[] = {
    0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.55570ap-5f, 0x1.122808p-7f, 0x1.6b8276p-10f,
};

// log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)
// For [0, 0.02944]; the error is 2^-30.2.
TABLE float LOG_ODD_float[] = {
    0x1.55557ap-1f, 0x1.995ed8p-2f, 0x1.31e014p-2f,
};

// log(1 + f) = f + f^2 P(f)
// For [-0.2929, 0.4142]; the error is 2^-24.9.
TABLE float LOG_float[] = {
    -0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.0004bp-2f, 0x1.98d2e8p-3f, -0x1.535a28p-3f, 0x1.3180ep-3f,
    -0x1.25153cp-3f, 0x1.66031p-4f,
};

// sin(r) = r + r^3 P(r^2)
// For [0, 2.524]; the error is 2^-27.0.
TABLE float SINE_WIDE_float[] = {
    -0x1.55554ap-3f, 0x1.110e9p-7f, -0x1.9f643p-13f, 0x1.5d1a92p-19f,
};

// sin(r) = r + r^3 P(r^2)
// For [0, 0.6454]; the error is 2^-27.6.
TABLE float SINE_float[] = {
    -0x1.555542p-3f, 0x1.110616p-7f, -0x1.98e582p-13f,
};

// cos(r) = 1 + r^2 P(r^2)
// For [0, 0.6454]; the error is 2^-24.3.
TABLE float COSINE_float[] = {
    -0x1.ffffa8p-2f, 0x1.553c68p-5f, -0x1.63f3aep-10f,
};

// asin(x) = x + x^3 P(x^2)
// For [0, 0.25]; the error is 2^-27.6.
TABLE float ASIN_float[] = {
    0x1.5555c8p-3f, 0x1.330204p-4f, 0x1.747b9ap-5f, 0x1.8c3f8ap-6f, 0x1.595b5ep-5f,
};

// atan(x) = x + x^3 P(x^2)
// For [0, 1]; the error is 2^-23.1.
TABLE float ATAN_float[] = {
    -0x1.5552dep-2f, 0x1.99127cp-3f, -0x1.1f9168p-3f, 0x1.985124p-4f, -0x1.ed34e2p-5f,
    0x1.954612p-6f, -0x1.3c1542p-8f,
};

// erf(x) = x P(x^2) / Q(x^2)
// For [0, 16]; the error is 2^-24.2.
TABLE float ERF_float[] = {
    0x1.20dd74p+0f, 0x1.8c6232p-3f, 0x1.b302dap-5f, 0x1.fd01bcp-9f, 0x1.2a6404p-12f,
    0x1.0aa90cp-19f,
};
TABLE float ERF_DENOMINATOR_float[] = {
    0x1p+0f, 0x1.027cdap-1f, 0x1.d879ecp-4f, 0x1.f250cep-7f, 0x1.36cb78p-10f, 0x1.39e73p-15f,
};

// erfc(x) = exp(-x^2) (1 + t P(t - 1/2)) / (1 + 2 x), where t = x / (x + 3)
// For [-0.5, 0.271]; the error is 2^-23.7.
TABLE float ERFC_float[] = {
    0x1.03149p-1f, -0x1.8df4fp+0f, 0x1.5d3f1cp+1f, -0x1.b0f5d2p+1f, 0x1.79bf32p+1f, -0x1.88184ep+0f,
    -0x1.2251p-5f, 0x1.4e266cp-1f,
};

// 1 / gamma(1 + f) = 1 + f P(f)
// For [-0.5, 0.5]; the error is 2^-25.6.
TABLE float GAMMA_float[] = {
    0x1.2788dp-1f, -0x1.4fcf42p-1f, -0x1.5817bcp-5f, 0x1.5512e8p-3f, -0x1.598a88p-5f,
    -0x1.3bd88ap-7f, 0x1.d1d6c6p-8f, -0x1.1c915ap-10f,
};

// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x
// For [0, 0.01562]; the error is 2^-29.3.
TABLE float STIRLING_float[] = {
    0x1.555546p-4f, -0x1.6a1adep-9f,
};

#define PI_double 0x1.921fb54442d18p+1
#define INVERSE_PI_double 0x1.45f306dc9c883p-2
#define LN_2_double 0x1.62e42fefa39efp-1
#define LOG2_E_double 0x1.71547652b82fep+0
#define LOG2_10_double 0x1.a934f0979a371p+1
#define LOG10_E_double 0x1.bcb7b1526e50ep-2
#define SQRT_HALF_double 0x1.6a09e667f3bcdp-1
#define SQRT_TWO_PI_double 0x1.40d931ff62706p+1
#define LOG_SQRT_TWO_PI_double 0x1.d67f1c864beb5p-1
// The first part is short, so that its product with any exponent is exact.
TABLE double LN_2_PARTS_double[] = {
    0x1.62e42fefa3p-1, 0x1.3de6af278ece6p-42,
};
TABLE double LOG10_2_PARTS_double[] = {
    0x1.34413509f7p-2, 0x1.3fde623e2566bp-43,
};
// Every part is positive, so that taking off zero times each keeps the sign of a zero.
TABLE double PI_PARTS_double[] = {
    0x1.921fb54442d18p+1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e09p-106,
};
TABLE double PI_SHORT_PARTS_double[] = {
    0x1.921fb544p+1, 0x1.0b4611a6p-33, 0x1.3198a2ep-68, 0x1.b839a252049c1p-103,
};
TABLE double TWO_THIRDS_PARTS_double[] = {
    0x1.5555555555555p-1, 0x1.5555555555555p-55,
};

// exp(r) = 1 + r P(r)
// For [-0.3469, 0.3469]; the error is 2^-57.4.
TABLE double EXP_double[] = {
    0x1p+0, 0x1.000000000000ap-1, 0x1.55555555554fcp-3, 0x1.5555555550729p-5, 0x1.1111111126858p-7,
    0x1.6c16c18474c7dp-10, 0x1.a01a01337a394p-13, 0x1.a019993f703f2p-16, 0x1.71df0c7fa06f3p-19,
    0x1.28ae324d5608dp-22, 0x1.adac5cea5204dp-26,
};

// exp2(r) = 1 + r P(r)
// For [-0.5005, 0.5005]; the error is 2^-57.7.
TABLE double EXP2_double[] = {
    0x1.62e42fefa39fp-1, 0x1.ebfbdff82c5a9p-3, 0x1.c6b08d7049dd9p-5, 0x1.3b2ab6fb9f742p-7,
    0x1.5d87fe7912cd1p-10, 0x1.430913108d995p-13, 0x1.ffcbfaa75ea63p-17, 0x1.62bfc3c5f9bb7p-20,
    0x1.b528349934274p-24, 0x1.e6216032fdfaep-28, 0x1.e56aa0399bf06p-32,
};

// exp10(r) = 1 + r P(r)
// For [-0.1507, 0.1507]; the error is 2^-57.2.
TABLE double EXP10_double[] = {
    0x1.26bb1bbb55516p+1, 0x1.53524c73cea79p+1, 0x1.0470591de2b57p+1, 0x1.2bd7609fd4976p+0,
    0x1.1429ffd21a169p-1, 0x1.a7ed70a34f17fp-3, 0x1.16e4df00f192cp-4, 0x1.41165c263339dp-6,
    0x1.48999cd7192cep-8, 0x1.2f76dd47a1ca4p-10, 0x1.f7fdbf99e59fep-13,
};

// expm1(r) = r + r^2 P(r)
// For [-0.3469, 0.3469]; the error is 2^-60.4.
TABLE double EXPM1_double[] = {
    0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554cp-5, 0x1.111111110f6b5p-7, 0x1.6c16c16c1b2bcp-10,
    0x1.a01a01afe5893p-13, 0x1.a01a018b72e89p-16, 0x1.71ddf84b72453p-19, 0x1.27e5190653a11p-22,
    0x1.af5ed911904f6p-26, 0x1.1f111666f3dacp-29,
};

// log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)
// For [0, 0.02944]; the error is 2^-59.5.
TABLE double LOG_ODD_double[] = {
    0x1.5555555555592p-1, 0x1.999999997ff68p-2, 0x1.24924941dae48p-2, 0x1.c71c521a71cf5p-3,
    0x1.74663b90f2435p-3, 0x1.39a20d76443bcp-3, 0x1.2f023fbae663ap-3,
};

// log((1 + s) / (1 - s)) = 2 s + 2/3 s^3 + s^5 P(s^2)
// For [0, 0.02944]; the error is 2^-66.3.
TABLE double LOG_FIFTH_double[] = {
    0x1.9999999999b3p-2, 0x1.2492492457d7dp-2, 0x1.c71c722d62331p-3, 0x1.745ce9e51dd68p-3,
    0x1.3b1eebae496e6p-3, 0x1.0f7ff2e24dc53p-3, 0x1.0e424fb653042p-3,
};

// sin(r) = r + r^3 P(r^2)
// For [0, 2.467]; the error is 2^-57.0.
TABLE double SINE_WIDE_double[] = {
    -0x1.5555555555555p-3, 0x1.11111111110c9p-7, -0x1.a01a01a014e3dp-13, 0x1.71de3a52a73efp-19,
    -0x1.ae6454d7c48ecp-26, 0x1.6123cdeae8b17p-33, -0x1.ae43c28e689f7p-41, 0x1.88396fe820bfcp-49,
};

// sin(r) = r + r^3 P(r^2)
// For [0, 0.6169]; the error is 2^-57.9.
TABLE double SINE_double[] = {
    -0x1.5555555555548p-3, 0x1.111111110f76p-7, -0x1.a01a019bf2bd6p-13, 0x1.71de355fadb5fp-19,
    -0x1.ae5e550a3e741p-26, 0x1.5d8e66041cf13p-33,
};

// cos(r) = 1 + r^2 P(r^2)
// For [0, 0.6169]; the error is 2^-53.9.
TABLE double COSINE_double[] = {
    -0x1.fffffffffff96p-2, 0x1.555555554f06fp-5, -0x1.6c16c16407b44p-10, 0x1.a019f81a8cd19p-16,
    -0x1.27df454d63e7ap-22, 0x1.1b8b68aaf2acbp-29,
};

// asin(x) = x + x^3 P(x^2)
// For [0, 0.25]; the error is 2^-55.9.
TABLE double ASIN_double[] = {
    0x1.555555555539p-3, 0x1.333333336e81p-4, 0x1.6db6db427a51ap-5, 0x1.f1c72c38f5d68p-6,
    0x1.6e89f440e8474p-6, 0x1.1c6be1976b332p-6, 0x1.c6fdc2f879f33p-7, 0x1.8ec2f38a81649p-7,
    0x1.abcfae86305eap-8, 0x1.3ff4705b287bcp-6, -0x1.09d2ccd124292p-6, 0x1.056d4cad54b09p-5,
};

// atan(x) = x + x^3 P(x^2)
// For [0, 1]; the error is 2^-55.6.
TABLE double ATAN_double[] = {
    -0x1.5555555555526p-2, 0x1.99999999955b5p-3, -0x1.249249237f5bbp-3, 0x1.c71c717fd05a8p-4,
    -0x1.745d11ae83689p-4, 0x1.3b13669ac52b7p-4, -0x1.110e512b73bd7p-4, 0x1.e1bba69be4a2cp-5,
    -0x1.ae5e738073c7bp-5, 0x1.82dad9e7590f7p-5, -0x1.59a40495db903p-5, 0x1.2c2e66c93b1ecp-5,
    -0x1.e9fa2a402221dp-6, 0x1.683ce94edb773p-6, -0x1.c7900382294adp-7, 0x1.d7b96d1af3564p-8,
    -0x1.7a39db543bc88p-9, 0x1.b3fb1def39299p-11, -0x1.3f368d45c1017p-13, 0x1.bbedfb54a16dcp-17,
};

// erf(x) = x P(x^2)
// For [0, 1]; the error is 2^-56.0.
TABLE double ERF_double[] = {
    0x1.20dd750429b6dp+0, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408bbp-4, -0x1.b82ce311edbe8p-6,
    0x1.565bccf7da70ep-8, -0x1.c02db01397e9cp-11, 0x1.f9a2b7405f678p-14, -0x1.f4ca1f3a1ab4bp-17,
    0x1.b97e3b09dc96bp-20, -0x1.5bfe45e93013fp-23, 0x1.d6e2bc6ffb78dp-27, -0x1.ab12d85a30753p-31,
};

// erfc(x) = exp(-x^2) (1 + t P(t - 1/2)) / (1 + 2 x), where t = x / (x + 3)
// For [-0.5, 0.401]; the error is 2^-52.2.
TABLE double ERFC_double[] = {
    0x1.03148b5f9261fp-1, -0x1.8df4cdbd61a4cp+0, 0x1.5d40a2324c2dfp+1, -0x1.b0fdddbee7b8fp+1,
    0x1.79703b43a78dfp+1, -0x1.86984b2b3cbafp+0, 0x1.238715c59e85bp-7, 0x1.426c13f8cf1efp-1,
    -0x1.2b788a5210bddp-2, -0x1.b58a4c896848bp-3, 0x1.b2006d69f266dp-3, 0x1.6ab07e55882f1p-4,
    -0x1.17944fcee2609p-3, -0x1.ca28e65e974d5p-5, 0x1.674a4b25105dap-4, 0x1.92a73e6b04c2fp-5,
    -0x1.a8b0aae3a84c1p-5, -0x1.610764542d00bp-5, 0x1.47b33ed9c6792p-6, 0x1.8857021c29729p-6,
    0x1.4a3c53c207cc9p-10,
};

// 1 / gamma(1 + f) = 1 + f P(f)
// For [-0.5, 0.5]; the error is 2^-56.5.
TABLE double GAMMA_double[] = {
    0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa2ep-1, -0x1.5815e8fa270dp-5, 0x1.5512320b43fc3p-3,
    -0x1.59af103c32332p-5, -0x1.3b4af28484bb1p-7, 0x1.d919c52688de8p-8, -0x1.317112cd9ccc6p-10,
    -0x1.c364fc1428171p-13, 0x1.0c8a78900f037p-13, -0x1.51cf1865c55c9p-16, -0x1.4fac655b1b81cp-20,
    0x1.304ae71303baep-20, -0x1.b9b4bbaacf908p-23, 0x1.4e1103adb3207p-28, 0x1.5f843e60b3ee3p-28,
};

// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x
// For [0, 0.01562]; the error is 2^-58.6.
TABLE double STIRLING_double[] = {
    0x1.5555555555545p-4, -0x1.6c16c16b2d39dp-9, 0x1.a019fa34f2e31p-11, -0x1.380d0759d605ep-11,
    0x1.b68cd49adddc6p-11, -0x1.ac3f532659221p-10,
};

// The bits of 1 / (2 pi), from 64 places before the point.
TABLE uint TURNS_PER_RADIAN[] = {
    0x00000000, 0x00000000, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410,
    0x7f9458ea, 0xf7aef158, 0x6dc91b8e, 0x909374b8, 0x01924bba, 0x82746487, 0x3f877ac7, 0x2c4a69cf,
    0xba208d7d, 0x4baed121, 0x3a671c09, 0xad17df90, 0x4e64758e, 0x60d4ce7d, 0x272117e2, 0xef7e4a0e,
    0xc7fe25ff, 0xf7816603, 0xfbcbc462, 0xd6829b47, 0xdb4d9fb3, 0xc9f2c26d, 0xd3d18fd9, 0xa797fa8b,
    0x5d49eeb1, 0xfaf97c5e, 0xcf41ce7d, 0xe294a4ba, 0x9afed7ec, 0x47e35742, 0x1580cc11, 0xbf1edaea,
};
